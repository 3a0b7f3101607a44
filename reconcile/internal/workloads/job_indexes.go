package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// An Indexed Job numbers its Pods, and needs one success for each number.

const indexKey = batchv1.JobCompletionIndexAnnotation

func (a attempt) indexed() bool {
	return ptr.Deref(a.Spec.CompletionMode, "") == batchv1.IndexedCompletion
}

// newPods returns up to n Pods. For an Indexed Job they take the lowest numbers that are neither done nor running.
func (a attempt) newPods(n int) []*corev1.Pod {
	pod := newPod(a.Job, &a.Spec.Template)
	pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
	if !a.indexed() {
		return copies(pod, max(n, 0))
	}
	taken := parseIndexes(a.Status.CompletedIndexes)
	for _, pod := range objects.Where(a.pods, a.holdsPlace) {
		taken[indexOf(pod)] = true
	}
	var pods []*corev1.Pod
	for index := 0; index < int(*a.Spec.Completions) && len(pods) < min(n, objects.Burst); index++ {
		if !taken[index] {
			pods = append(pods, numbered(pod.DeepCopy(), a.Name, strconv.Itoa(index)))
		}
	}
	return pods
}

func numbered(pod *corev1.Pod, job, index string) *corev1.Pod {
	pod.GenerateName, pod.Spec.Hostname = job+"-"+index+"-", job+"-"+index
	pod.Labels[indexKey], pod.Annotations = index, objects.Merged(pod.Annotations, map[string]string{indexKey: index})
	variable := corev1.EnvVar{Name: "JOB_COMPLETION_INDEX", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: fmt.Sprintf("metadata.labels['%s']", indexKey)},
	}}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			if !slices.ContainsFunc(containers[i].Env, func(v corev1.EnvVar) bool { return v.Name == variable.Name }) {
				containers[i].Env = append(containers[i].Env, variable)
			}
		}
	}
	return pod
}

// indexOf is negative for a Pod that has none.
func indexOf(pod *corev1.Pod) int {
	index, err := strconv.Atoi(pod.Annotations[indexKey])
	if err != nil {
		return -1
	}
	return index
}

// maxIndexes bounds what a status written by somebody else can make us allocate.
const maxIndexes = 1_000_000

// parseIndexes reads a list such as 0,2-5.
func parseIndexes(text string) map[int]bool {
	indexes := map[int]bool{}
	for span := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		for index := first; err == nil && index <= min(last, maxIndexes); index++ {
			indexes[index] = true
		}
	}
	return indexes
}

// formatIndexes writes sorted numbers as such a list. It takes three to make a span.
func formatIndexes(indexes []int) string {
	var spans []string
	for len(indexes) > 0 {
		run := 1
		for run < len(indexes) && indexes[run] == indexes[0]+run {
			run++
		}
		if run < 3 {
			spans, indexes = append(spans, strconv.Itoa(indexes[0])), indexes[1:]
		} else {
			spans, indexes = append(spans, fmt.Sprintf("%d-%d", indexes[0], indexes[run-1])), indexes[run:]
		}
	}
	return strings.Join(spans, ",")
}
