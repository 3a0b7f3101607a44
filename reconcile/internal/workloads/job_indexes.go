package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// An Indexed Job numbers its Pods, and needs one success for each number.

const (
	indexKey        = batchv1.JobCompletionIndexAnnotation
	maxGenerateName = 58
)

func (a attempt) indexed() bool {
	return ptr.Deref(a.Spec.CompletionMode, "") == batchv1.IndexedCompletion
}

// index returns a Pod's number, if it has one that the Job still needs to count.
func (a attempt) index(pod *corev1.Pod) (_ int, ok bool) {
	index, err := strconv.Atoi(pod.Annotations[indexKey])
	return index, err == nil && index >= 0 && index < int(*a.Spec.Completions)
}

// ended returns the numbers that have succeeded, or have failed for good.
func (a attempt) ended() sets.Set[int] {
	return parseIndexes(a.Status.CompletedIndexes + "," + ptr.Deref(a.Status.FailedIndexes, ""))
}

// misnumbered picks out the Pods whose number is beyond a Job that has shrunk, or is that of a better Pod.
func (a attempt) misnumbered(pods []*corev1.Pod) (needless, others []*corev1.Pod) {
	if !a.indexed() {
		return nil, pods
	}
	taken := sets.New[int]()
	for _, pod := range slices.Backward(surplus(pods, nil, len(pods))) {
		if index, ok := a.index(pod); ok && !taken.Has(index) {
			taken.Insert(index)
			others = append(others, pod)
		} else {
			needless = append(needless, pod)
		}
	}
	return needless, others
}

// numberedPods returns up to n copies of a Pod, with the lowest numbers that have neither ended nor are running.
func (a attempt) numberedPods(template *corev1.Pod, n int) (pods []*corev1.Pod, wait time.Duration) {
	taken, retries := a.ended(), a.retries()
	for _, pod := range objects.Where(a.pods, a.holdsPlace) {
		if index, ok := a.index(pod); ok {
			taken.Insert(index)
		}
	}
	for index := 0; index < int(*a.Spec.Completions) && len(pods) < min(n, objects.Burst); index++ {
		if taken.Has(index) {
			continue
		}
		last := retries[index]
		if last != nil {
			if left := a.backoff(failuresBefore(last)+1, last); left > 0 {
				wait = min(cmp.Or(wait, left), left)
				continue
			}
		}
		pod := numbered(template.DeepCopy(), a.Name, strconv.Itoa(index))
		a.carryFailures(last, pod)
		pods = append(pods, pod)
	}
	return pods, wait
}

func numbered(pod *corev1.Pod, job, index string) *corev1.Pod {
	// The server would cut a long name short from the end, where the number is.
	pod.GenerateName = job[:min(len(job), maxGenerateName-len(index)-2)] + "-" + index + "-"
	pod.Spec.Hostname = job + "-" + index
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

// maxIndexes bounds what a status written by somebody else can make us allocate.
const maxIndexes = 1_000_000

// parseIndexes reads a list such as 0,2-5.
func parseIndexes(text string) sets.Set[int] {
	indexes := sets.New[int]()
	for span := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		for index := first; err == nil && index <= min(last, maxIndexes); index++ {
			indexes.Insert(index)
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
