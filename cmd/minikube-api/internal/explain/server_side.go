package explain

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

func (a attempt) serverSide(ctx context.Context) (Plan, error) {
	a.manager = cmp.Or(a.manager, "kubectl")
	result, err := a.tryApply(ctx, false)
	conflicts := conflictsIn(err)
	if len(conflicts) > 0 {
		result, err = a.tryApply(ctx, true)
	}
	if err != nil {
		return Plan{}, err
	}
	before, after := ownersOf(a.live), ownersOf(result)
	known := slices.Concat(before, after).union()
	predecessors := after.clientSide()
	if len(predecessors) > 0 {
		if result, err = a.tryTakeOver(ctx, result, predecessors, known); err != nil {
			return Plan{}, err
		}
	}
	fields := a.align(known, &unstructured.Unstructured{}, result, func(f *Field, path fieldpath.Path) {
		owners := before.of(path)
		others := slices.DeleteFunc(slices.Clone(owners), func(o owner) bool {
			return o.name == a.manager && o.applied || predecessors.has(o)
		})
		f.Owners, f.Conflict = owners.names(), slices.Contains(conflicts, f.Path)
		f.Reason = ownershipReason(*f, len(others) < len(owners), strings.Join(others.names(), ", "))
	})
	return Plan{Conflicts: len(conflicts), Fields: fields, result: result}, nil
}

func (a attempt) tryApply(ctx context.Context, force bool) (*unstructured.Unstructured, error) {
	return a.resource.Patch(ctx, a.file.GetName(), types.ApplyPatchType, encode(a.file.Object),
		metav1.PatchOptions{DryRun: dryRun, FieldManager: a.manager, Force: &force, FieldValidation: metav1.FieldValidationStrict})
}

// conflictsIn returns the paths over which the server refused an apply.
func conflictsIn(err error) (paths []string) {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.ErrStatus.Details != nil {
		for _, cause := range refusal.ErrStatus.Details.Causes {
			if cause.Type == metav1.CauseTypeFieldManagerConflict && !slices.Contains(paths, cause.Field) {
				paths = append(paths, cause.Field)
			}
		}
	}
	return paths
}

// tryTakeOver stands in for what kubectl does next to an object that was applied client-side: it claims those fields
// and applies again, which removes the ones that the file lacks. One dry run cannot build on another, so they
// are removed here, and the server is asked what it makes of the rest.
func (a attempt) tryTakeOver(ctx context.Context, applied *unstructured.Unstructured, predecessors owners, known owned) (*unstructured.Unstructured, error) {
	claimed, kept := predecessors.union(), slices.DeleteFunc(ownersOf(applied), predecessors.has).union()
	var prune func(fieldpath.Path, any) any
	prune = func(path fieldpath.Path, value any) any {
		if len(path) > 0 && known.whole(path, value) {
			return value
		}
		switch value := value.(type) {
		case map[string]any:
			for name, child := range value {
				if at := below(path, fieldpath.FieldNameElement(name)); claimed.touches(at) && !kept.touches(at) && at.String() != ".metadata" {
					delete(value, name)
				} else {
					value[name] = prune(at, child)
				}
			}
		case []any:
			items := []any{}
			for _, item := range value {
				if at := below(path, known.item(path, item)); !claimed.Has(at) || kept.Has(at) {
					items = append(items, prune(at, item))
				}
			}
			return items
		}
		return value
	}
	pruned := applied.DeepCopy()
	prune(nil, pruned.Object)
	result, err := a.resource.Update(ctx, pruned, metav1.UpdateOptions{DryRun: dryRun, FieldManager: a.manager})
	if apierrors.IsInvalid(err) {
		return applied, nil // kubectl only warns of that, and its first apply stands.
	}
	return result, err
}

// ownershipReason is told whether the field was this manager's, and who else owns it.
func ownershipReason(f Field, mine bool, others string) string {
	switch {
	case f.Conflict:
		return "conflict with " + others
	case f.File != nil && others != "" && same(f.File, f.Live):
		return "already as in the file, so shared with " + others
	case f.File != nil:
		return reasonInFile(f)
	case others != "" && same(f.Live, f.Result):
		return "kept for " + others
	case mine && same(f.Live, f.Result): // Client-side apply also comes to own the defaults.
		return "not in the file, so left to the server"
	case mine:
		return reasonDropped(f)
	case same(f.Live, f.Result):
		return "nobody's, so kept"
	default:
		return reasonChanged(f)
	}
}
