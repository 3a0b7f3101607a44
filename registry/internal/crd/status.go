package crd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	certutil "k8s.io/client-go/util/cert"

	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Settle grants each CRD the names that are free, and establishes those that have all of theirs.
// A write of a CRD calls it before it answers, so that the next request finds the new kind.
func (d *Definitions) Settle(ctx context.Context) error {
	d.settling.Lock()
	defer d.settling.Unlock()
	for {
		// One at a time, since the names that one takes or frees decide what the next may have.
		c := firstUnsettled(d.crds.List(""))
		if c == nil {
			return nil
		}
		if err := d.write(ctx, c); err != nil {
			return err
		}
	}
}

// firstUnsettled returns a copy, with its status put right, of the first CRD that needs it.
func firstUnsettled(crds []*crd) *crd {
	groups := map[string]usedNames{}
	for _, c := range crds {
		if _, found := groups[c.Spec.Group]; !found {
			groups[c.Spec.Group] = usedNames{sets.New[string](), sets.New[string]()}
		}
		groups[c.Spec.Group].add(c.Status.AcceptedNames)
	}
	for _, c := range crds {
		next := editable(c)
		acceptNames(next, groups[c.Spec.Group])
		establish(next)
		noteApproval(next)
		if !equality.Semantic.DeepEqual(next.Status, c.Status) {
			return next
		}
	}
	return nil
}

// editable copies a CRD's status and finalizers. The schemas, which can be megabytes, stay shared.
func editable(c *crd) *crd {
	next := *c
	next.Status, next.Finalizers = *c.Status.DeepCopy(), slices.Clone(c.Finalizers)
	return &next
}

// write stores an edited CRD, or removes one that is deleted and has no finalizer left. If somebody
// else wrote first it does nothing. Either way, the cache then has what etcd has.
func (d *Definitions) write(ctx context.Context, c *crd) (err error) {
	op := store.Op{Key: crdKind().Key("", c.Name)}
	if op.Revision, err = strconv.ParseInt(c.ResourceVersion, 10, 64); err != nil {
		return err
	}
	if c.DeletionTimestamp == nil || len(c.Finalizers) > 0 {
		c.ResourceVersion = ""
		if op.Value, err = crdKind().Codec.Store(ctx, c); err != nil {
			return err
		}
	}
	revision, err := d.store.Commit(ctx, op)
	if conflict, lost := errors.AsType[*store.Conflict](err); lost {
		revision = conflict.Revision
	} else if err != nil {
		return err
	}
	return d.store.Await(ctx, revision, 5*retryTime)
}

// usedNames are those that the CRDs of one group have been granted.
type usedNames struct{ resources, kinds sets.Set[string] }

func (u usedNames) add(names apiextensionsv1.CustomResourceDefinitionNames) {
	u.resources.Insert(names.Plural, names.Singular).Insert(names.ShortNames...)
	u.kinds.Insert(names.Kind, names.ListKind)
}

// acceptNames goes name by name: one that is taken leaves in place the one that was granted before.
func acceptNames(c *crd, used usedNames) {
	clash, message := "", ""
	free := func(reason string, taken sets.Set[string], wanted []string, held ...string) bool {
		var clashes []error
		for _, name := range wanted {
			if taken.Has(name) && !slices.Contains(held, name) {
				clashes = append(clashes, fmt.Errorf("%q is already in use", name))
			}
		}
		if clashes != nil {
			clash, message = reason, utilerrors.NewAggregate(clashes).Error()
		}
		return clashes == nil
	}
	claim := func(reason string, taken sets.Set[string], wanted string, held *string) {
		if free(reason, taken, []string{wanted}, *held) {
			*held = wanted
		}
	}
	wanted, held := c.Spec.Names, &c.Status.AcceptedNames
	claim("PluralConflict", used.resources, wanted.Plural, &held.Plural)
	claim("SingularConflict", used.resources, wanted.Singular, &held.Singular)
	if free("ShortNamesConflict", used.resources, wanted.ShortNames, held.ShortNames...) {
		held.ShortNames = wanted.ShortNames
	}
	claim("KindConflict", used.kinds, wanted.Kind, &held.Kind)
	claim("ListKindConflict", used.kinds, wanted.ListKind, &held.ListKind)
	held.Categories = wanted.Categories

	if clash == "" {
		setCondition(c, apiextensionsv1.NamesAccepted, true, "NoConflicts", "no conflicts found")
	} else {
		setCondition(c, apiextensionsv1.NamesAccepted, false, clash, message)
	}
}

// establish never goes back: a later clash of names must not take a kind away from its users.
func establish(c *crd) {
	const established = apiextensionsv1.Established
	switch {
	case apihelpers.IsCRDConditionTrue(c, established):
	case !apihelpers.IsCRDConditionTrue(c, apiextensionsv1.NamesAccepted):
		setCondition(c, established, false, "NotAccepted", "not all names are accepted")
	case !validCABundle(c):
		setCondition(c, established, false, "InvalidCABundle", "The conversion webhook CABundle is invalid")
	default:
		setCondition(c, established, true, "InitialNamesAccepted", "the initial names have been accepted")
	}
}

func validCABundle(c *crd) bool {
	bundle := bytes.TrimSpace(conversionEndpoint(c).CABundle)
	_, err := certutil.ParseCertsPEM(bundle)
	return len(bundle) == 0 || err == nil
}

// noteApproval reports on the annotation that a CRD in one of Kubernetes' own groups must carry.
func noteApproval(c *crd) {
	if !apihelpers.IsProtectedCommunityGroup(c.Spec.Group) {
		return
	}
	state, message := apihelpers.GetAPIApprovalState(c.Annotations)
	reason := map[apihelpers.APIApprovalState]string{
		apihelpers.APIApproved: "ApprovedAnnotation", apihelpers.APIApprovalBypassed: "UnapprovedAnnotation",
		apihelpers.APIApprovalMissing: "MissingAnnotation", apihelpers.APIApprovalInvalid: "InvalidAnnotation",
	}[state]
	setCondition(c, apiextensionsv1.KubernetesAPIApprovalPolicyConformant, state == apihelpers.APIApproved, reason, message)
}

func setCondition(c *crd, name apiextensionsv1.CustomResourceDefinitionConditionType, holds bool, reason, message string) {
	condition := apiextensionsv1.CustomResourceDefinitionCondition{
		Type: name, Status: apiextensionsv1.ConditionFalse, Reason: reason, Message: message,
	}
	if holds {
		condition.Status = apiextensionsv1.ConditionTrue
	}
	if !apihelpers.IsCRDConditionEquivalent(&condition, apihelpers.FindCRDCondition(c, name)) {
		apihelpers.SetCRDCondition(c, condition)
	}
}
