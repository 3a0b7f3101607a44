package autoscaler

import (
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const (
	// downscaleStabilization holds unless the autoscaler names a window of its own.
	downscaleStabilization = 30 * time.Second
	longestWindow          = time.Hour // that the API allows, for stabilization or a policy
)

type sample struct {
	at       time.Time
	replicas int32
}

// history is what one autoscaler has lately recommended and done.
type history struct {
	uid             types.UID
	recommendations []sample
	changes         []sample // replicas added, or removed if negative
}

func since(samples []sample, start time.Time) []sample {
	return objects.Where(samples, func(s sample) bool { return s.at.After(start) })
}

func (p *history) scaled(now time.Time, change int32) {
	p.changes = append(since(p.changes, now.Add(-longestWindow)), sample{now, change})
}

// dampen turns a recommendation into the replicas to set, and says in the conditions what held it back.
func (p *history) dampen(h *hpa, now time.Time, current, recommended int32) int32 {
	var up, down *autoscalingv2.HPAScalingRules
	if behavior := h.Spec.Behavior; behavior != nil {
		up, down = behavior.ScaleUp, behavior.ScaleDown
	}
	// It grows no further than the least that was lately asked for, and shrinks no further than the most.
	least := slices.Min(append(p.recommended(now, window(up, 0)), recommended))
	most := slices.Max(append(p.recommended(now, window(down, downscaleStabilization)), recommended))
	stable := min(max(current, least), most)
	p.recommendations = append(since(p.recommendations, now.Add(-longestWindow)), sample{now, recommended})
	switch {
	case stable > recommended:
		setCondition(h, autoscalingv2.AbleToScale, true, "ScaleDownStabilized", "more replicas were recommended a short while ago")
	case stable < recommended:
		setCondition(h, autoscalingv2.AbleToScale, true, "ScaleUpStabilized", "fewer replicas were recommended a short while ago")
	default:
		setCondition(h, autoscalingv2.AbleToScale, true, "ReadyForNewScale", "the recommendation stands as it is")
	}

	ceiling, floor := max(2*int64(current), 4), int64(0)
	if up != nil {
		ceiling = p.reach(up, now, current, +1)
	}
	if down != nil {
		floor = p.reach(down, now, current, -1)
	}
	return bound(h, stable, floor, ceiling)
}

func window(rules *autoscalingv2.HPAScalingRules, unnamed time.Duration) time.Duration {
	if rules == nil || rules.StabilizationWindowSeconds == nil {
		return unnamed
	}
	return objects.Seconds(*rules.StabilizationWindowSeconds)
}

func (p *history) recommended(now time.Time, window time.Duration) (replicas []int32) {
	for _, s := range since(p.recommendations, now.Add(-window)) {
		replicas = append(replicas, s.replicas)
	}
	return replicas
}

// reach returns how far the policies let the replicas go now, in a direction of +1 or -1.
func (p *history) reach(rules *autoscalingv2.HPAScalingRules, now time.Time, current int32, direction int64) int64 {
	var steps []int64
	for _, policy := range rules.Policies {
		start := int64(current) // as they were when the policy's period began
		for _, change := range since(p.changes, now.Add(-objects.Seconds(policy.PeriodSeconds))) {
			start -= int64(change.replicas)
		}
		allowed := int64(policy.Value)
		if policy.Type == autoscalingv2.PercentScalingPolicy {
			allowed = int64(math.Ceil(float64(start) * float64(policy.Value) / 100))
		}
		steps = append(steps, max(allowed-direction*(int64(current)-start), 0))
	}
	switch *rules.SelectPolicy {
	case autoscalingv2.DisabledPolicySelect:
		return int64(current)
	case autoscalingv2.MinChangePolicySelect:
		return int64(current) + direction*slices.Min(steps)
	}
	return int64(current) + direction*slices.Max(steps)
}

// bound keeps the replicas within the rate's floor and ceiling, and within the autoscaler's own bounds.
func bound(h *hpa, replicas int32, floor, ceiling int64) int32 {
	limited := func(to int64, reason, message string) int32 {
		setCondition(h, autoscalingv2.ScalingLimited, true, reason, message)
		return int32(to)
	}
	switch wanted, least, most := int64(replicas), int64(*h.Spec.MinReplicas), int64(h.Spec.MaxReplicas); {
	case wanted > ceiling && ceiling < most:
		return limited(ceiling, "ScaleUpLimit", "replicas may not be added that fast")
	case wanted > most:
		return limited(most, "TooManyReplicas", "more replicas are wanted than maxReplicas")
	case wanted < floor && floor > least:
		return limited(floor, "ScaleDownLimit", "replicas may not be removed that fast")
	case wanted < least:
		return limited(least, "TooFewReplicas", "fewer replicas are wanted than minReplicas")
	}
	setCondition(h, autoscalingv2.ScalingLimited, false, "DesiredWithinRange", "no limit is in the way")
	return replicas
}
