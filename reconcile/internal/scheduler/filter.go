package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	storagehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// A check returns a Pod's objections to one node. The words are Kubernetes' own, since people search for them.
type check func(*account) (objections []string)

func objectIf(wrong bool, objection string) []string {
	if wrong {
		return []string{objection}
	}
	return nil
}

// filter returns the nodes that the Pod may go to and, if there is none, what stands in the way.
func (s *scheduler) filter(p *placement) (fitting []*account, why string) {
	nodes := s.nodes()
	if len(nodes) == 0 {
		return nil, "no nodes available to schedule pods"
	}
	volumes, err := s.volumesOf(p.pod)
	if err != nil {
		return nil, fmt.Sprintf("0/%d nodes are available: %v.", len(nodes), err)
	}
	checks := []check{cordon(p.pod), taints(p.pod), selector(p.pod), ports(p.pod), room(p), reach(volumes)}
	checks = append(checks, s.neighbourChecks(p.pod, nodes)...)

	tally := map[string]int{}
	fitting = slices.DeleteFunc(slices.Clone(nodes), func(a *account) bool {
		for _, check := range checks {
			if objections := check(a); len(objections) > 0 {
				for _, objection := range objections {
					tally[objection]++
				}
				return true
			}
		}
		return false
	})
	var counted []string
	for objection, n := range tally {
		counted = append(counted, fmt.Sprint(n, " ", objection))
	}
	slices.Sort(counted)
	return fitting, fmt.Sprintf("0/%d nodes are available: %s.", len(nodes), strings.Join(counted, ", "))
}

func tolerates(pod *corev1.Pod, taint corev1.Taint) bool {
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, false)
}

func cordon(pod *corev1.Pod) check {
	exempt := tolerates(pod, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	return func(a *account) []string {
		return objectIf(a.node.Spec.Unschedulable && !exempt, "node(s) were unschedulable")
	}
}

func taints(pod *corev1.Pod) check {
	return func(a *account) []string {
		for _, taint := range a.node.Spec.Taints {
			if taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(pod, taint) {
				return []string{fmt.Sprintf("node(s) had untolerated taint {%s: %s}", taint.Key, taint.Value)}
			}
		}
		return nil
	}
}

func selector(pod *corev1.Pod) check {
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	return func(a *account) []string {
		matches, _ := required.Match(a.node) // A term that cannot be parsed matches nothing.
		return objectIf(!matches, "node(s) didn't match Pod's node affinity/selector")
	}
}

func ports(pod *corev1.Pod) check {
	wanted := hostPorts(pod)
	return func(a *account) []string {
		for _, port := range wanted {
			for _, other := range a.pods {
				if slices.ContainsFunc(hostPorts(other.pod), func(taken corev1.ContainerPort) bool { return clash(port, taken) }) {
					return []string{"node(s) didn't have free ports for the requested pod ports"}
				}
			}
		}
		return nil
	}
}

func hostPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	for _, c := range pod.Spec.Containers {
		for _, port := range c.Ports {
			if port.HostPort != 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func clash(a, b corev1.ContainerPort) bool {
	everywhere := func(ip string) bool { return ip == "" || ip == "0.0.0.0" }
	return a.HostPort == b.HostPort && a.Protocol == b.Protocol &&
		(a.HostIP == b.HostIP || everywhere(a.HostIP) || everywhere(b.HostIP))
}

func room(p *placement) check {
	return func(a *account) (objections []string) {
		for name, amount := range p.requests {
			free := a.node.Status.Allocatable[name].DeepCopy()
			free.Sub(a.requested[name])
			switch {
			case amount.IsZero() || free.Cmp(amount) >= 0:
			case name == corev1.ResourcePods:
				objections = append(objections, "Too many pods")
			default:
				objections = append(objections, "Insufficient "+string(name))
			}
		}
		return objections
	}
}

func reach(volumes []*corev1.PersistentVolume) check {
	return func(a *account) []string {
		elsewhere := func(v *corev1.PersistentVolume) bool { return storagehelper.CheckNodeAffinity(v, a.node.Labels) != nil }
		return objectIf(slices.ContainsFunc(volumes, elsewhere), "node(s) didn't match PersistentVolume's node affinity")
	}
}

// volumesOf returns the volumes that the Pod's claims are bound to, or the reason why the Pod must wait.
func (s *scheduler) volumesOf(pod *corev1.Pod) (volumes []*corev1.PersistentVolume, _ error) {
	for _, mount := range pod.Spec.Volumes {
		if mount.PersistentVolumeClaim == nil {
			continue
		}
		name := mount.PersistentVolumeClaim.ClaimName
		claim, ok := s.claims.Get(loop.Key{Namespace: pod.Namespace, Name: name})
		if !ok {
			return nil, fmt.Errorf("persistentvolumeclaim %q not found", name)
		}
		if claim.DeletionTimestamp != nil {
			return nil, fmt.Errorf("persistentvolumeclaim %q is being deleted", name)
		}
		if volume, ok := s.volumes.Get(loop.Key{Name: claim.Spec.VolumeName}); ok {
			volumes = append(volumes, volume)
			continue
		}
		class, ok := s.classes.Get(loop.Key{Name: storagehelper.GetPersistentVolumeClaimClass(claim)})
		if !ok || ptr.Deref(class.VolumeBindingMode, "") != storagev1.VolumeBindingWaitForFirstConsumer {
			return nil, errors.New("pod has unbound immediate PersistentVolumeClaims")
		}
	}
	return volumes, nil
}
