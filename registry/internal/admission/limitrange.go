package admission

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
)

// defaultResources gives containers the requests and limits that the namespace's LimitRanges have for
// those who state none, and says so in an annotation.
func defaultResources(c Config) plugin {
	ranges := decoded.NewSet[*corev1.LimitRange](c.Store)
	return func(_ context.Context, r *Request) error {
		pod, is := created[*corev1.Pod](r)
		if !is {
			return nil
		}
		var notes []string
		for _, limitRange := range ranges.List(r.Namespace) {
			for _, item := range limitRange.Spec.Limits {
				if item.Type == corev1.LimitTypeContainer {
					notes = append(notes, fillContainers(pod.Spec.Containers, "container", item)...)
					notes = append(notes, fillContainers(pod.Spec.InitContainers, "init container", item)...)
				}
			}
		}
		if len(notes) > 0 {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "kubernetes.io/limit-ranger", "LimitRanger plugin set: "+strings.Join(notes, "; "))
		}
		return nil
	}
}

func fillContainers(containers []corev1.Container, noun string, item corev1.LimitRangeItem) (notes []string) {
	for i := range containers {
		c := &containers[i]
		if filled := fill(&c.Resources.Requests, item.DefaultRequest); filled != "" {
			notes = append(notes, fmt.Sprintf("%s request for %s %s", filled, noun, c.Name))
		}
		if filled := fill(&c.Resources.Limits, item.Default); filled != "" {
			notes = append(notes, fmt.Sprintf("%s limit for %s %s", filled, noun, c.Name))
		}
	}
	return notes
}

// fill adds the amounts that are missing, and names them.
func fill(list *corev1.ResourceList, defaults corev1.ResourceList) string {
	var filled []string
	for _, name := range sortedNames(defaults) {
		if _, set := (*list)[name]; !set {
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[name], filled = defaults[name].DeepCopy(), append(filled, string(name))
		}
	}
	return strings.Join(filled, ", ")
}

// limitResources holds Pods and claims to the bounds of the namespace's LimitRanges. A Pod that is
// already there is left alone, unless it is resized.
func limitResources(c Config) plugin {
	ranges := decoded.NewSet[*corev1.LimitRange](c.Store)
	return func(_ context.Context, r *Request) error {
		var check func(corev1.LimitRangeItem) []error
		if pod, is := created[*corev1.Pod](r); is || pod != nil && r.Subresource == "resize" {
			check = func(item corev1.LimitRangeItem) []error { return checkPod(item, pod) }
		} else if claim, is := r.Object.(*corev1.PersistentVolumeClaim); is && r.Subresource == "" && claim.DeletionTimestamp == nil {
			check = func(item corev1.LimitRangeItem) []error { return checkClaim(item, claim) }
		} else {
			return nil
		}
		for _, limitRange := range ranges.List(r.Namespace) {
			var broken []error
			for _, item := range limitRange.Spec.Limits {
				broken = append(broken, check(item)...)
			}
			if all := utilerrors.NewAggregate(broken); all != nil {
				return r.forbidden("%w", all)
			}
		}
		return nil
	}
}

func checkPod(item corev1.LimitRangeItem, pod *corev1.Pod) (broken []error) {
	switch item.Type {
	case corev1.LimitTypeContainer:
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			broken = append(broken, checkBounds(item, c.Resources.Requests, c.Resources.Limits)...)
		}
	case corev1.LimitTypePod:
		sum := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		broken = checkBounds(item, resourcehelper.PodRequests(pod, sum), resourcehelper.PodLimits(pod, sum))
	}
	return broken
}

func checkClaim(item corev1.LimitRangeItem, claim *corev1.PersistentVolumeClaim) []error {
	if item.Type != corev1.LimitTypePersistentVolumeClaim {
		return nil
	}
	return checkBounds(item, claim.Spec.Resources.Requests, nil)
}

// checkBounds has a nil among its errors for each bound that is kept.
func checkBounds(item corev1.LimitRangeItem, requests, limits corev1.ResourceList) (broken []error) {
	request, limit := amounts{"request", requests}, amounts{"limit", limits}
	for _, name := range sortedNames(item.Min) {
		broken = append(broken, bound{"minimum", -1, item.Type, name, item.Min[name]}.check(request, limit))
	}
	for _, name := range sortedNames(item.Max) {
		most := bound{"maximum", +1, item.Type, name, item.Max[name]}
		if item.Type == corev1.LimitTypePersistentVolumeClaim { // A claim has no limit to speak of.
			broken = append(broken, most.check(request))
		} else {
			broken = append(broken, most.check(limit, request))
		}
	}
	for _, name := range sortedNames(item.MaxLimitRequestRatio) {
		broken = append(broken, checkRatio(item, name, requests[name], limits[name]))
	}
	return broken
}

type amounts struct {
	noun string
	list corev1.ResourceList
}

type bound struct {
	adjective string
	beyond    int // how an amount that breaks it compares to it
	per       corev1.LimitType
	name      corev1.ResourceName
	value     resource.Quantity
}

// check needs the first of the amounts to be stated.
func (b bound) check(all ...amounts) error {
	rule := fmt.Sprintf("%s %s usage per %s is %s", b.adjective, b.name, b.per, &b.value)
	for i, a := range all {
		if amount, stated := a.list[b.name]; !stated && i == 0 {
			return fmt.Errorf("%s.  No %s is specified", rule, a.noun)
		} else if stated && amount.Cmp(b.value) == b.beyond {
			return fmt.Errorf("%s, but %s is %s", rule, a.noun, &amount)
		}
	}
	return nil
}

func checkRatio(item corev1.LimitRangeItem, name corev1.ResourceName, request, limit resource.Quantity) error {
	most := item.MaxLimitRequestRatio[name]
	rule := fmt.Sprintf("%s max limit to request ratio per %s is %s", name, item.Type, &most)
	switch {
	case request.IsZero():
		return fmt.Errorf("%s, but no request is specified or request is 0", rule)
	case limit.IsZero():
		return fmt.Errorf("%s, but no limit is specified or limit is 0", rule)
	}
	// In thousandths, which are whole numbers, so that a ratio right at the bound is not rounded over it.
	if ratio := float64(limit.MilliValue()) / float64(request.MilliValue()); ratio > float64(most.MilliValue())/1000 {
		return fmt.Errorf("%s, but provided ratio is %f", rule, ratio)
	}
	return nil
}

func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}
