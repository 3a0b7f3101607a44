package verbs

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

const nameField, namespaceField = "metadata.name", "metadata.namespace"

// A selector picks the objects of a list or a watch. etcd has no index but the key, so everything
// else is a filter over all the objects under a prefix.
type selector struct {
	kind     *kinds.Kind
	prefix   string
	byKey    fields.Requirements // these need no decoding
	byField  fields.Requirements
	byLabels labels.Selector // nil for any
}

func newSelector(t Target, options *internalversion.ListOptions) (*selector, error) {
	s := &selector{kind: t.Kind, prefix: t.Kind.Key(t.Namespace, "")}
	if options.LabelSelector != nil && !options.LabelSelector.Empty() {
		s.byLabels = options.LabelSelector
	}
	if options.FieldSelector == nil {
		return s, nil
	}
	for _, r := range options.FieldSelector.Requirements() {
		switch {
		case r.Field == namespaceField && !t.Kind.Namespaced && (t.Kind.Fields != nil || t.Kind.Custom):
			return nil, apierrors.NewBadRequest("field label not supported: " + r.Field)
		case r.Field == nameField, r.Field == namespaceField:
			s.byKey = append(s.byKey, r)
		case t.Kind.Fields == nil && !t.Kind.Custom:
			return nil, apierrors.NewBadRequest(fmt.Sprintf("%q is not a known field selector: only %q, %q", r.Field, nameField, namespaceField))
		case t.Kind.Fields == nil, !t.Kind.Fields(t.Kind.Codec.New()).Has(r.Field):
			return nil, apierrors.NewBadRequest("field label not supported: " + r.Field)
		default:
			s.byField = append(s.byField, r)
		}
	}
	if name, one := options.FieldSelector.RequiresExactMatch(nameField); one && (t.Namespace != "" || !t.Kind.Namespaced) {
		s.prefix += name
	}
	return s, nil
}

// everything reports whether each key under the prefix is wanted.
func (s *selector) everything() bool { return len(s.byKey) == 0 && !s.looksInside() }

func (s *selector) looksInside() bool { return len(s.byField) > 0 || s.byLabels != nil }

func (s *selector) wantsKey(key string) bool {
	if !strings.HasPrefix(key, s.prefix) {
		return false
	}
	if len(s.byKey) == 0 {
		return true
	}
	namespace, name := nameOf(s.kind, key)
	return satisfies(fields.Set{nameField: name, namespaceField: namespace}, s.byKey)
}

// choose returns those of the entries that match.
func (s *selector) choose(ctx context.Context, entries ...*store.Entry) ([]*decoded.Item, error) {
	wanted := make([]*store.Entry, 0, len(entries))
	for _, entry := range entries {
		if s.wantsKey(entry.Key) {
			wanted = append(wanted, entry)
		}
	}
	items, err := decoded.ReadAll(ctx, s.kind, wanted)
	chosen := items[:0]
	for _, item := range items {
		if (s.byLabels == nil || s.byLabels.Matches(item.Labels())) && (len(s.byField) == 0 || satisfies(item.Fields(), s.byField)) {
			chosen = append(chosen, item)
		}
	}
	return chosen, err
}

func satisfies(values fields.Set, requirements fields.Requirements) bool {
	for _, r := range requirements {
		if (values[r.Field] == r.Value) == (r.Operator == selection.NotEquals) {
			return false
		}
	}
	return true
}

func nameOf(kind *kinds.Kind, key string) (namespace, name string) {
	name = strings.TrimPrefix(key, kind.Prefix)
	if kind.Namespaced {
		namespace, name, _ = strings.Cut(name, "/")
	}
	return namespace, name
}
