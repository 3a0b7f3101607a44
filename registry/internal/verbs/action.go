package verbs

import (
	"context"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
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
	if obj.GetName() == "" {
		return Result{}, apierrors.NewBadRequest("Name parameter required.")
	}
	t := Target{Kind: kinds.Builtin().Find(w.View().Command.Subject), Namespace: w.Namespace, Name: obj.GetName()}
	result, err := v.changeExisting(ctx, t, func(subject kinds.Object) (*change, error) {
		return v.planCommand(ctx, w, obj, t, subject)
	})
	return Result{Created: true, Revision: result.Revision}, err
}

func (v *Verbs) admitAction(ctx context.Context, w *Write) (kinds.Object, error) {
	obj, err := w.parse(ctx)
	if err != nil {
		return nil, err
	}
	stamp(obj, obj.GetUID(), metav1.Time{})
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

// planCommand turns a command's effect on its subject, which t names, into one change.
func (v *Verbs) planCommand(ctx context.Context, w *Write, command kinds.Object, t Target, subject kinds.Object) (*change, error) {
	effect, err := w.View().Command.Run(ctx, v.cluster(w), command, subject)
	if err != nil {
		return nil, err
	}
	c := &change{Target: t, obj: subject}
	if effect.Delete != nil {
		if c, err = v.planDelete(t, subject, effect.Delete); err != nil {
			return nil, err
		}
	}
	c.dryRun = c.dryRun || w.DryRun
	for _, obj := range effect.Updates {
		kind := kinds.Of(obj)
		op := store.Op{Key: kind.Key(obj.GetNamespace(), obj.GetName())}
		if op.Revision, err = parseRevision(obj.GetResourceVersion()); err != nil {
			return nil, err
		}
		if op.Value, err = encode(ctx, kind, obj); err != nil {
			return nil, err
		}
		c.with = append(c.with, op)
	}
	return c, nil
}
