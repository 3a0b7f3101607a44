package autoscaler

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/yaml"
)

// podsUsing returns Pods that each request 200m. A word is a ready Pod's use, or unready, pending or unmeasured.
func podsUsing(words string) (pods []*corev1.Pod, usage map[string][]metricsv1beta1.ContainerMetrics) {
	cpu := func(amount string) corev1.ResourceList { return corev1.ResourceList{"cpu": resource.MustParse(amount)} }
	usage = map[string][]metricsv1beta1.ContainerMetrics{}
	for i, word := range strings.Fields(words) {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: cpu("200m")}}}}}
		pod.Name, pod.Status.Conditions = strconv.Itoa(i), []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		switch word {
		case "pending":
			pod.Status.Phase = corev1.PodPending
		case "unready":
			pod.Status.Conditions, usage[pod.Name] = nil, []metricsv1beta1.ContainerMetrics{{Usage: cpu("9")}}
		case "unmeasured":
		default:
			usage[pod.Name] = []metricsv1beta1.ContainerMetrics{{Usage: cpu(word)}}
		}
		pods = append(pods, pod)
	}
	return pods, usage
}

func TestReplicasForHalfOfTheRequest(t *testing.T) {
	half := metric{resource: "cpu", target: autoscalingv2.MetricTarget{AverageUtilization: new(int32(50))}}
	for words, want := range map[string]string{
		"610m":                   "7 at 305%",
		"100m 100m":              "2 at 50%",
		"108m 108m":              "2 at 54%", // within the tolerance
		"20m 20m 20m":            "1 at 10%",
		"0 0":                    "0 at 0%",
		"300m pending pending":   "3 at 150%", // those on their way will be enough
		"500m unready":           "5 at 250%",
		"150m unmeasured":        "2 at 75%",
		"10m 10m 10m unmeasured": "3 at 5%",
		"50m unmeasured":         "2 at 25%",
		"unready pending":        "did not receive metrics for targeted pods (pods might be unready)",
	} {
		pods, usage := podsUsing(words)
		replicas, value, err := half.replicasFor(pods, usage, int32(len(pods)))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d at %d%%", replicas, *value.AverageUtilization)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

// Each case has a recommendation every 10 s, and starts from 8 replicas of 2 to 40.
func TestDampen(t *testing.T) {
	for _, c := range []struct {
		behavior    string
		recommended []int32
		want        string
	}{
		{"null", []int32{99, 99, 99}, "16 ScaleUpLimit, 32 ScaleUpLimit, 40 TooManyReplicas"},
		{"null", []int32{5, 1, 1, 1}, "8 DesiredWithinRange, 8 DesiredWithinRange, 5 DesiredWithinRange, 2 TooFewReplicas"},
		{"{scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Disabled}}", []int32{3}, "8 ScaleDownLimit"},
		{
			"{scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: [{type: Percent, value: 30, periodSeconds: 15}, {type: Pods, value: 4, periodSeconds: 15}]}}",
			[]int32{2, 2, 2}, "5 ScaleDownLimit, 5 ScaleDownLimit, 3 ScaleDownLimit",
		},
		{
			"{scaleUp: {stabilizationWindowSeconds: 15, selectPolicy: Max, policies: [{type: Percent, value: 50, periodSeconds: 5}, {type: Pods, value: 1, periodSeconds: 5}]}}",
			[]int32{30, 30, 14}, "8 DesiredWithinRange, 12 ScaleUpLimit, 14 DesiredWithinRange",
		},
	} {
		h := &hpa{Spec: autoscalingv2.HorizontalPodAutoscalerSpec{MinReplicas: new(int32(2)), MaxReplicas: 40}}
		if err := yaml.UnmarshalStrict([]byte(c.behavior), &h.Spec.Behavior); err != nil {
			t.Fatal(err)
		}
		now, current := time.Now(), int32(8)
		past := &history{recommendations: []sample{{now, current}}}
		var steps []string
		for _, recommended := range c.recommended {
			now = now.Add(10 * time.Second)
			next := past.dampen(h, now, current, recommended)
			past.scaled(now, next-current)
			current, steps = next, append(steps, fmt.Sprint(next, " ", h.Status.Conditions[1].Reason))
		}
		if got := strings.Join(steps, ", "); got != c.want {
			t.Errorf("%s, %v:\n got %s\nwant %s", c.behavior, c.recommended, got, c.want)
		}
	}
}
