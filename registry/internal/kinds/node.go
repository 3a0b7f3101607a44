package kinds

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
)

func nodeKind() *Kind {
	return Definition[*corev1.Node]{
		Version: corev1.SchemeGroupVersion, Resource: "nodes", ShortNames: []string{"no"}, ClusterWide: true, Folder: "minions",
		Default:        defaultNode,
		Validate:       validateNode,
		ValidateUpdate: validateNodeUpdate,
		// A kubelet registers its Node and reports on it in one request.
		CreateWithStatus: true,
		Status:           &Part[*corev1.Node]{Validate: validateNodeStatus},
		Fields: func(n *corev1.Node) fields.Set {
			return fields.Set{"spec.unschedulable": strconv.FormatBool(n.Spec.Unschedulable)}
		},
		Columns: append([]string{"Name", "Status", "Roles", "Age", "Version"}, nodeWide...), Wide: nodeWide, Cells: nodeCells,
	}.Kind()
}

var nodeWide = []string{"Internal-IP", "External-IP", "OS-Image", "Kernel-Version", "Container-Runtime"}

func defaultNode(n *corev1.Node) {
	// podCIDR is older than podCIDRs, and wins if they disagree.
	if spec := &n.Spec; spec.PodCIDR != "" && (len(spec.PodCIDRs) == 0 || spec.PodCIDRs[0] != spec.PodCIDR) {
		spec.PodCIDRs = []string{spec.PodCIDR}
	} else if len(spec.PodCIDRs) > 0 {
		spec.PodCIDR = spec.PodCIDRs[0]
	}
	if n.Status.Allocatable == nil {
		n.Status.Allocatable = maps.Clone(n.Status.Capacity)
	}
	roundUp(n.Status.Capacity, n.Status.Allocatable)
}

func validateNode(at place, n *corev1.Node) {
	validateTaints(at.child("metadata", "taints"), n.Spec.Taints) // Kubernetes, too, reports them under metadata.
	validateNodeAnnotations(at.child("metadata", "annotations"), n.Annotations)
	validatePodRanges(at.child("spec", "podCIDRs"), n.Spec.PodCIDRs)
	validateNodeResources(at.child("status"), &n.Status)
	positive(at.child("metadata", "nodeSwapStatus", "capacity"), orEmpty(n.Status.NodeInfo.Swap).Capacity)
	if n.Spec.DoNotUseExternalID != "" {
		at.child("spec", "externalID").warn("is deprecated, and nothing reads it")
	}
}

func validatePodRanges(list place, cidrs []string) {
	for at, cidr := range each(list, cidrs) {
		at.cidr(*cidr)
	}
	dual, err := netutils.IsDualStackCIDRStrings(cidrs)
	if len(cidrs) > 1 && err != nil {
		list.note(field.InternalError(list.path, err))
	}
	if len(cidrs) > 2 || len(cidrs) == 2 && !dual {
		list.invalid(cidrs, "may have one range for each IP family")
	}
}

// validateNodeAnnotations checks two that hold JSON, from before there were fields for such things.
func validateNodeAnnotations(at place, annotations map[string]string) {
	decode := func(at place, key string, into any) {
		if text := annotations[key]; text != "" {
			if err := json.Unmarshal([]byte(text), into); err != nil {
				at.invalid(text, err.Error())
			}
		}
	}
	var taints []corev1.Taint
	decode(at, corev1.TaintsAnnotationKey, &taints)
	validateTaints(at.child(corev1.TaintsAnnotationKey), taints)

	var avoid corev1.AvoidPods
	decode(at.child("AvoidPods"), corev1.PreferAvoidPodsAnnotationKey, &avoid)
	for at, entry := range each(at.child(corev1.PreferAvoidPodsAnnotationKey), avoid.PreferAvoidPods) {
		if owner := entry.PodSignature.PodController; owner == nil {
			at.child("PodSignature").required("")
		} else if !*orEmpty(owner.Controller) {
			at.child("PodSignature", "PodController", "Controller").invalid(false, "must point to a controller")
		}
	}
}

var taintEffects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

func validateTaints(at place, taints []corev1.Taint) {
	seen := sets.New[string]()
	for at, taint := range each(at, taints) {
		at.child("key").is(taint.Key, labelKey)
		at.child("value").is(taint.Value, labelValue)
		needsOneOf(at.child("effect"), taint.Effect, taintEffects...)
		unique(at, taint.Key+":"+string(taint.Effect), seen)
	}
}

func validateNodeResources(at place, status *corev1.NodeStatus) {
	for name, quantity := range status.Capacity {
		at.child("capacity", string(name)).quantity(name, quantity)
	}
	for name, quantity := range status.Allocatable {
		at.child("allocatable", string(name)).quantity(name, quantity)
	}
}

func validateNodeUpdate(at place, n, old *corev1.Node) {
	at.child("spec", "externalID").frozen(n.Spec.DoNotUseExternalID, old.Spec.DoNotUseExternalID)
	if len(old.Spec.PodCIDRs) > 0 && !same(n.Spec.PodCIDRs, old.Spec.PodCIDRs) {
		at.child("spec", "podCIDRs").forbidden("may not change once set")
	}
	if old.Spec.ProviderID != "" && n.Spec.ProviderID != old.Spec.ProviderID {
		at.child("spec", "providerID").forbidden("may not change once set")
	}
}

func validateNodeStatus(at place, n, _ *corev1.Node) {
	validateNodeAnnotations(at.child("metadata", "annotations"), n.Annotations)
	validateNodeResources(at.child("status"), &n.Status)
	seen := sets.New[corev1.NodeAddress]()
	for at, address := range each(at.child("status", "addresses"), n.Status.Addresses) {
		unique(at, *address, seen)
	}
}

func nodeCells(n *corev1.Node) []any {
	address := func(sort corev1.NodeAddressType) string {
		for _, address := range n.Status.Addresses {
			if address.Type == sort {
				return address.Address
			}
		}
		return "<none>"
	}
	info := n.Status.NodeInfo
	return []any{
		n.Name, nodeState(n), orNone(commas(nodeRoles(n))), age(n), info.KubeletVersion,
		address(corev1.NodeInternalIP), address(corev1.NodeExternalIP),
		orUnknown(info.OSImage), orUnknown(info.KernelVersion), orUnknown(info.ContainerRuntimeVersion),
	}
}

func nodeState(n *corev1.Node) string {
	state := "Unknown"
	for _, condition := range n.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue {
			state = "Ready"
		} else if condition.Type == corev1.NodeReady {
			state = "NotReady"
		}
	}
	if n.Spec.Unschedulable {
		state += ",SchedulingDisabled"
	}
	return state
}

// nodeRoles reads labels. A role has no meaning beyond this column and the selectors that people write.
func nodeRoles(n *corev1.Node) []string {
	roles := sets.New(n.Labels["kubernetes.io/role"])
	for key := range n.Labels {
		if role, found := strings.CutPrefix(key, "node-role.kubernetes.io/"); found {
			roles.Insert(role)
		}
	}
	return slices.Sorted(maps.Keys(roles.Delete("")))
}
