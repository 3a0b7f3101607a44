package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/uuid"
)

func limitRangeKind() *Kind {
	return Definition[*corev1.LimitRange]{
		Version: corev1.SchemeGroupVersion, Resource: "limitranges", ShortNames: []string{"limits"}, CreateOnUpdate: true,
		Default: defaultLimitRange,
		Prepare: func(r, _ *corev1.LimitRange) { fill(&r.Name, string(uuid.NewUUID())) },
		Validate: func(at place, r *corev1.LimitRange) {
			types := sets.New[corev1.LimitType]()
			for at, item := range each(at.child("spec", "limits"), r.Spec.Limits) {
				unique(at.child("type"), item.Type, types)
				validateLimitType(at, item)
				validateLimitNames(at, item)
				validateLimitOrder(at, item)
			}
		},
	}.Kind()
}

// defaultLimitRange has a catch: a range with only a maximum makes that the limit, and the request, of every container.
func defaultLimitRange(r *corev1.LimitRange) {
	for i := range r.Spec.Limits {
		item := &r.Spec.Limits[i]
		if item.Type == corev1.LimitTypeContainer {
			fillMissing(&item.Default, item.Max)
			fillMissing(&item.DefaultRequest, item.Default)
			fillMissing(&item.DefaultRequest, item.Min)
		}
		roundUp(item.Min, item.DefaultRequest, item.Default, item.Max, item.MaxLimitRequestRatio)
	}
}

func validateLimitType(at place, item *corev1.LimitRangeItem) {
	switch item.Type {
	case corev1.LimitTypeContainer:
	case corev1.LimitTypePod:
		at.child("default").forbiddenIf(len(item.Default) > 0, "may not be specified when `type` is 'Pod'")
		at.child("defaultRequest").forbiddenIf(len(item.DefaultRequest) > 0, "may not be specified when `type` is 'Pod'")
	case corev1.LimitTypePersistentVolumeClaim:
		_, hasMin := item.Min[corev1.ResourceStorage]
		if _, hasMax := item.Max[corev1.ResourceStorage]; !hasMin && !hasMax {
			at.child("limits").required("a minimum or a maximum of storage")
		}
	default:
		at.child("type").is(string(item.Type), labelKey)
		if !strings.Contains(string(item.Type), "/") {
			at.child("type").invalid(item.Type, "must be Container, Pod or PersistentVolumeClaim, or have a domain")
		}
	}
}

func validateLimitNames(at place, item *corev1.LimitRangeItem) {
	for _, bound := range append(limitBounds(item), limitBound{"maxLimitRequestRatio", item.MaxLimitRequestRatio}) {
		for name := range bound.list {
			if at := at.child(bound.field).key(string(name)); item.Type == corev1.LimitTypeContainer || item.Type == corev1.LimitTypePod {
				at.containerResourceName(name)
			} else {
				at.resourceName(name, append(slices.Clone(quotaResources), corev1.ResourceStorage))
			}
		}
	}
}

type limitBound struct {
	field string
	list  corev1.ResourceList
}

// limitBounds returns an item's lists from the one that must be lowest to the one that must be highest.
func limitBounds(item *corev1.LimitRangeItem) []limitBound {
	if item.Type == corev1.LimitTypePod { // which has no defaults
		return []limitBound{{"min", item.Min}, {"max", item.Max}}
	}
	return []limitBound{{"min", item.Min}, {"defaultRequest", item.DefaultRequest}, {"default", item.Default}, {"max", item.Max}}
}

func validateLimitOrder(at place, item *corev1.LimitRangeItem) {
	bounds := limitBounds(item)
	for i, lower := range bounds {
		for _, upper := range bounds[i+1:] {
			// A default is blamed before a bound is.
			blamed := lower.field
			if lower.field == "min" && upper.field != "max" {
				blamed = upper.field
			}
			for name, low := range lower.list {
				if high, found := upper.list[name]; found && low.Cmp(high) > 0 {
					at.child(blamed).key(string(name)).invalidf(low.String(), "%s value %s is greater than %s value %s", lower.field, &low, upper.field, &high)
				}
			}
		}
	}
	for name, request := range item.DefaultRequest {
		limit, found := item.Default[name]
		if found && item.Type != corev1.LimitTypePod && (isExtended(name) || isHugePages(name)) && !request.Equal(limit) {
			at.child("defaultRequest").key(string(name)).invalidf(request.String(), "must equal the default, since %s cannot be overcommitted", name)
		}
	}
	for name, ratio := range item.MaxLimitRequestRatio {
		low := item.Min[name]
		high, bounded := item.Max[name]
		reachable := low.IsZero() || !bounded || ratio.AsApproximateFloat64() <= high.AsApproximateFloat64()/low.AsApproximateFloat64()
		if ratio.Cmp(resource.MustParse("1")) < 0 || !reachable {
			at.child("maxLimitRequestRatio").key(string(name)).invalid(ratio.String(), "must be between 1 and max/min")
		}
	}
}
