package verbs

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// act handles the kinds that are posted like objects and never stored: each is a command or a question.
func (v *Verbs) act(ctx context.Context, w *Write) (Result, error) {
	obj, err := v.admitAction(ctx, w)
	if err != nil {
		return Result{}, err
	}
	if w.View().Command == nil {
		return v.answer(ctx, w.Target, obj)
	}
	if check := w.View().Command.Check; check != nil {
		if err := check(obj); err != nil {
			return Result{}, err
		}
	}
	if name := obj.GetName(); name == "" || len(content.IsPathSegmentName(name)) > 0 {
		return Result{}, apierrors.NewBadRequest(fmt.Sprintf("metadata.name is %q, and must be the name of an object", name))
	}
	return v.run(ctx, w, obj)
}

func (v *Verbs) admitAction(ctx context.Context, w *Write) (kinds.Object, error) {
	obj, err := w.parse(ctx)
	if err != nil {
		return nil, err
	}
	uid := obj.GetUID() // It is that of the subject.
	wipeSystemFields(obj)
	obj.SetUID(uid)
	command := w.View().Command != nil
	if !command && w.Name != "" && obj.GetName() == "" {
		obj.SetName(w.Name)
	}
	if w.Name != "" && obj.GetName() != w.Name {
		if command {
			return nil, w.place(obj)
		}
		return nil, invalid(w.View(), w.Name, field.ErrorList{field.Invalid(field.NewPath("metadata", "name"), obj.GetName(), "must be that of the URL")})
	}
	request := w.request(admissionv1.Create, obj, nil, w.Options, w.DryRun)
	if obj, err = v.mutate(ctx, w.Target, request); err != nil {
		return nil, err
	}
	if err := invalid(w.View(), obj.GetName(), w.View().Validate(ctx, obj, nil)); err != nil {
		return nil, err
	}
	return obj, v.Admission.Validate(ctx, request)
}

// answer fills in a question's status. If the URL names an object, the question is about that.
func (v *Verbs) answer(ctx context.Context, t Target, question kinds.Object) (Result, error) {
	var subject kinds.Object
	if t.Name != "" {
		item, err := v.Get(ctx, t, "")
		if err != nil {
			return Result{}, err
		}
		subject = item.Object()
	}
	answer, err := v.Guard.Answer(ctx, t.Namespace, question, subject)
	return Result{Object: answer, Created: true}, err
}

// run carries out a command: one transaction for its subject and whatever else it changes, and then any deletion.
func (v *Verbs) run(ctx context.Context, w *Write, obj kinds.Object) (Result, error) {
	command := w.View().Command
	t := Target{Kind: kinds.Builtin().Find(command.Subject), Namespace: w.Namespace, Name: obj.GetName()}
	var effect kinds.Effect
	result, err := v.changeExisting(ctx, t, func(subject kinds.Object) (_ *change, err error) {
		if effect, err = command.Run(ctx, v.cluster(w), obj, subject); err != nil {
			return nil, err
		}
		c := &change{Target: t, obj: subject, dryRun: w.DryRun}
		if effect.Delete != nil {
			c.dryRun = c.dryRun || len(effect.Delete.DryRun) > 0
			if err := t.checkPreconditions(subject, effect.Delete.Preconditions); err != nil {
				return nil, err
			}
		}
		c.with, err = updates(ctx, effect.Updates)
		return c, err
	})
	if err == nil && effect.Delete != nil && !w.DryRun {
		options := *effect.Delete
		options.Preconditions = metav1.NewUIDPreconditions(string(result.Object.GetUID()))
		result, err = v.changeExisting(ctx, t, func(subject kinds.Object) (*change, error) { return v.planDelete(ctx, t, subject, &options) })
	}
	return Result{Created: true, Revision: result.Revision}, err
}

// updates returns the writes that replace objects, each at the resourceVersion that it has.
func updates(ctx context.Context, objs []kinds.Object) (ops []store.Op, err error) {
	for _, obj := range objs {
		kind := kinds.Of(obj)
		op := store.Op{Key: kind.Key(obj.GetNamespace(), obj.GetName())}
		if op.Revision, err = parseRevision(obj.GetResourceVersion()); err != nil {
			return nil, err
		}
		if op.Value, err = encode(ctx, kind, obj); err != nil {
			return nil, err
		}
		ops = append(ops, op)
	}
	return ops, nil
}
