package explore

import (
	"context"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"
)

// confirm decides each suspect. Of those that seem to share a cause, the first that fails again stands for all.
func (e *explorer) confirm(ctx context.Context, trials []*trial) error {
	// Each round takes one suspect for each cause. Once a cause has a suspect that was only slow, the rest go together.
	for round := 0; ; round++ {
		var next []*trial
		for _, t := range trials {
			if t.result != suspect {
				continue
			}
			shares := func(other *trial) bool { return sameCause(t, other) }
			if slices.ContainsFunc(trials, func(other *trial) bool { return other.result == Failed && shares(other) }) {
				t.result = Alike
			} else if round > 0 || !slices.ContainsFunc(next, shares) {
				next = append(next, t)
			}
		}
		if len(next) == 0 {
			return nil
		}
		e.say("confirming %s, with up to %v of silence", count(len(next), "suspect"), e.Patience)
		if err := e.confirmEach(ctx, next); err != nil {
			return err
		}
	}
}

func (e *explorer) confirmEach(ctx context.Context, suspects []*trial) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, e.Parallel/2))
	for _, t := range suspects {
		group.Go(func() error { return e.confirmOne(ctx, t) })
	}
	return group.Wait()
}

// confirmOne makes a second run with full patience, and a control without the fault. Only a symptom of the first and
// second runs that the control does not have is a finding.
func (e *explorer) confirmOne(ctx context.Context, t *trial) error {
	var second, control *trial
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(e.Parallel, 2))
	needless, spare := context.WithCancel(ctx)
	defer spare()
	group.Go(func() (err error) {
		if second, err = e.run(ctx, e.Start, script{plan: t.plan, patience: e.Patience}); err == nil && second.result != suspect {
			spare()
		}
		return err
	})
	group.Go(func() (err error) {
		s := script{plan: t.plan, patience: e.Patience, control: true, until: t.step}
		if t.symptoms[0].beyondRepair() {
			s.patience = e.haste()
		}
		if control, err = e.run(needless, e.Start, s); needless.Err() != nil {
			return nil
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if second.result != suspect {
		t.acquit(second)
		return nil
	}
	if control == nil {
		return context.Cause(ctx)
	}
	second.symptoms = slices.DeleteFunc(second.symptoms, func(s symptom) bool { return slices.ContainsFunc(control.symptoms, s.same) })
	switch {
	case len(second.symptoms) == 0 && t.symptoms[0].kind == ledTwice:
		t.result = Passed // Those writes are any replica's.
	case len(second.symptoms) == 0:
		t.result, t.note = Unconfirmed, "without the fault too, "+t.symptoms[0].text
	default:
		second.result, second.seconds = Failed, t.seconds+second.seconds
		*t = *second
	}
	return nil
}

// acquit takes the word of a second run that found nothing. A wrong state may have needed only more time.
func (t *trial) acquit(second *trial) {
	if second.result == Passed && !t.symptoms[0].beyondRepair() {
		t.result = Passed
		return
	}
	t.result, t.note = Unconfirmed, "in one run of two, "+t.symptoms[0].text
}

func (s symptom) same(other symptom) bool {
	return s.kind == other.kind && s.about == other.about && (s.kind != ledTwice || s.text == other.text)
}

var digits = regexp.MustCompile(`\d+`)

// sameCause guesses that two trials show one bug if they struck the same write, or if what is most wrong in one is
// about the same object as something in the other.
func sameCause(a, b *trial) bool {
	p, q := a.plan, b.plan
	if p.atWrite() && p.step == q.step && p.resource == q.resource && p.nth == q.nth && p.verb == q.verb && p.object == q.object {
		return true
	}
	alike := func(s symptom) func(symptom) bool {
		return func(other symptom) bool {
			if s.about == (id{}) || other.about == (id{}) {
				return s.kind == other.kind
			}
			return digits.ReplaceAllString(s.about.String(), "") == digits.ReplaceAllString(other.about.String(), "")
		}
	}
	return slices.ContainsFunc(b.symptoms, alike(a.symptoms[0])) || slices.ContainsFunc(a.symptoms, alike(b.symptoms[0]))
}
