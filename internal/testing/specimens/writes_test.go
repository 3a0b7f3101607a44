package specimens

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// The bugs that a crash, a lost reply or a failed write brings out, and one that needs no fault.

// twoSecrets makes both only if the first is absent.
var twoSecrets = design{owns: secrets, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	first, second := secretOf(w, "ssl"), secretOf(w, "ssl-internal")
	if found, err := exists(ctx, o, secretOf(w, "ssl")); err != nil || found && !o.fixed {
		return err
	}
	first.StringData, second.StringData = map[string]string{"key": rand.Text()}, map[string]string{"key": rand.Text()}
	return o.ensure(ctx, first, second)
}}

// resizeClaims deletes the StatefulSet, which is its only record of the old size, before it resizes the claim.
var resizeClaims = design{owns: storage, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	size := map[string]string{"size": fmt.Sprint(w.Spec.Size)}
	set, claim := setOf(w), claimOf(w, 0)
	claim.Data = map[string]string{"size": size["size"]}
	if err := o.ensure(ctx, claim, set); err != nil {
		return err
	}
	resize := func() error {
		claim.Data = size
		return o.Update(ctx, claim)
	}
	if o.fixed && claim.Data["size"] != size["size"] {
		return resize()
	}
	if *set.Spec.Replicas == w.Spec.Size {
		return nil
	}
	if err := o.remove(ctx, set); err != nil || o.fixed {
		return err
	}
	return resize()
}}

// statusAfterPod makes its two status writes only in the pass that creates the Pod.
var statusAfterPod = design{reconcile: func(ctx context.Context, o operator, w *Widget) error {
	if found, err := exists(ctx, o.live, podOf(w, 0)); err != nil || found && !o.fixed {
		return err
	}
	if err := o.ensure(ctx, podOf(w, 0)); err != nil {
		return err
	}
	if err := o.report(ctx, w, func(s *widgetStatus) { s.Config = "InSync" }); err != nil {
		return err
	}
	return o.report(ctx, w, phase("Running"))
}}

// shrinkThenSave shrinks, and only then saves the phase in which the spare claims are removed.
var shrinkThenSave = design{owns: storage, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	set := setOf(w)
	if err := o.ensure(ctx, set); err != nil {
		return err
	}
	if *set.Spec.Replicas > w.Spec.Size {
		if o.fixed && w.Status.Phase != "Shrinking" {
			return o.report(ctx, w, phase("Shrinking"))
		}
		set.Spec.Replicas = &w.Spec.Size
		if err := o.Update(ctx, set); err != nil {
			return err
		}
		return o.report(ctx, w, phase("Shrinking"))
	}
	if spare := claimOf(w, w.Spec.Size); w.Status.Phase == "Shrinking" {
		if err := o.Delete(ctx, spare); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	for n := range w.Spec.Size {
		if err := o.ensure(ctx, claimOf(w, n)); err != nil {
			return err
		}
	}
	return o.report(ctx, w, phase("Running"))
}}

// serverChosenID learns the name of what it creates only from the answer.
var serverChosenID = design{reconcile: func(ctx context.Context, o operator, w *Widget) error {
	if w.Status.ID != "" {
		return nil
	}
	var made corev1.ConfigMapList
	if o.fixed {
		if err := o.live.List(ctx, &made, labelsOf(w)); err != nil {
			return err
		}
	}
	if len(made.Items) == 0 {
		network := claimOf(w, 0)
		network.Name, network.GenerateName = "", "vpc-"
		if err := o.Create(ctx, network); err != nil {
			return err
		}
		made.Items = append(made.Items, *network)
	}
	return o.report(ctx, w, func(s *widgetStatus) { s.ID = made.Items[0].Name })
}}

// trustsTimeouts takes a timeout for success.
var trustsTimeouts = design{reconcile: func(ctx context.Context, o operator, w *Widget) error {
	if w.Status.Phase == "Running" {
		return nil
	}
	if err := o.ensure(ctx, podOf(w, 0)); err != nil && (o.fixed || !apierrors.IsTimeout(err)) {
		return err
	}
	return o.report(ctx, w, phase("Running"))
}}

// stampsEachPass wakes itself with its own status.
var stampsEachPass = design{reconcile: func(ctx context.Context, o operator, w *Widget) error {
	return o.report(ctx, w, func(s *widgetStatus) {
		if !o.fixed {
			s.Checked = ""
		}
		s.Checked = cmp.Or(s.Checked, time.Now().Format(time.RFC3339Nano))
	})
}}
