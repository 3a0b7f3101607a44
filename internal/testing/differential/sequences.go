package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// A sequence is the life of one object at the hands of several managers.
type sequence struct {
	Collection string   `json:"collection"` // what is watched
	Object     object   `json:"object"`     // a valid one
	Definition object   `json:"definition,omitempty"`
	Steps      []step   `json:"steps"`
	Theirs     []answer `json:"theirs"` // to each step, and then to each watcher
}

// watchers are label selectors. For the second, the object comes and goes as its label does.
var watchers = []string{"", "watched=yes"}

// A step is one request. An update first reads the object, and sends it back with the Edit made.
type step struct {
	Verb   string          `json:"verb"`
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Type   types.PatchType `json:"type,omitempty"`
	Body   any             `json:"body,omitempty"`
	Edit   edit            `json:"edit,omitempty"`
}

func (s step) String() string {
	if strings.HasPrefix(s.Verb, "update") {
		return fmt.Sprintf("update %s %v", s.Path, s.Edit)
	}
	return fmt.Sprintf("%s %s %s", strings.Fields(s.Verb)[0], s.Path, compact(s.Body))
}

// compareSequences plays random sequences. Each answer and each watch is a trial.
func compareSequences(ctx context.Context, o options, r *report) (err error) {
	ours, err := startOurs(ctx, apiOnly)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ours.stop()) }()
	m := match{ours: &player{side: ours, prepared: map[string]bool{}}, report: r}
	if o.replay != "" {
		return readRecording(o.replay, func(s *sequence) error { return m.judge(ctx, s) })
	}
	subjects, err := readSubjects()
	if err != nil {
		return err
	}
	subjects = slices.DeleteFunc(subjects, func(s subject) bool { return !o.kinds.MatchString(fmt.Sprint(s.Forms[0].Object["kind"])) })
	theirs, err := startReal()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, theirs.stop()) }()
	m.theirs = &player{side: theirs, prepared: map[string]bool{}}

	var played []*sequence
	for trials := 0; trials < o.trials && len(subjects) > 0 && !o.late(); {
		n := len(played)
		s := stepMaker{rand.New(rand.NewPCG(o.seed, uint64(n))), subjects[n%len(subjects)]}.sequence()
		if err := m.judge(ctx, s); err != nil {
			return err
		}
		played, trials = append(played, s), trials+len(s.Theirs)
	}
	r.note("%d sequences, of which %d were cut short by a difference.", len(played), m.diverged)
	if o.record == "" {
		return nil
	}
	for _, s := range played {
		for i := 0; o.terse && i < len(s.Theirs); i++ {
			s.Theirs[i].Message = ""
		}
	}
	return writeRecording(o.record, played)
}

// A match is the two sides. Without theirs, the sequences hold Kubernetes' answers already.
type match struct {
	theirs, ours *player
	report       *report
	diverged     int
}

// An outcome is how the two sides compare at one step of a sequence, or in one of its watches.
type outcome struct {
	difference
	topic        string
	steps        []step // up to here
	theirs, ours answer
}

// judge adds a sequence's outcomes to the report.
func (m *match) judge(ctx context.Context, s *sequence) error {
	outcomes, err := m.play(ctx, s)
	for _, o := range outcomes {
		if m.theirs != nil && m.report.isNew(o.topic, o.difference) {
			o = m.shrink(ctx, *s, o)
		}
		if o.diverged() {
			m.diverged++
		}
		m.report.add(o.topic, o.difference, o.example())
	}
	return err
}

// play compares the answers up to the first that leaves the two sides with different objects.
func (m *match) play(ctx context.Context, s *sequence) (outcomes []outcome, err error) {
	if m.theirs != nil {
		if s.Theirs, err = m.theirs.play(ctx, s); err != nil {
			return nil, fmt.Errorf("Kubernetes: %w", err) //nolint:staticcheck // It is a name.
		}
	}
	ours, err := m.ours.play(ctx, s)
	if err != nil {
		return nil, err
	}
	for i, theirs := range s.Theirs {
		verb := "watch"
		if i < len(s.Steps) {
			verb = s.Steps[i].Verb
		}
		o := outcome{compare(theirs, ours[i]), fmt.Sprint(s.Object["kind"], " ", verb), s.Steps[:min(i+1, len(s.Steps))], theirs, ours[i]}
		if outcomes = append(outcomes, o); o.diverged() {
			break
		}
	}
	return outcomes, nil
}

// shrink finds fewer steps that differ for the same cause.
func (m *match) shrink(ctx context.Context, s sequence, found outcome) outcome {
	shrink(found.steps, func(fewer []step) bool {
		s.Steps = fewer
		outcomes, _ := m.play(ctx, &s) // With an error there are none, and the next sequence reports it.
		i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.cause == found.cause })
		if i >= 0 {
			found = outcomes[i]
		}
		return i >= 0
	})
	return found
}

// diverged reports whether the two sides may now hold different objects.
func (o outcome) diverged() bool {
	return o.cause != "" && !o.minor && min(o.theirs.Code, o.ours.Code) < http.StatusMultipleChoices
}

func (o outcome) example() string {
	if o.cause == "" {
		return ""
	}
	var text strings.Builder
	for _, s := range o.steps {
		fmt.Fprintln(&text, s)
	}
	return fmt.Sprintf("%sreal: %v\nours: %v", &text, o.theirs, o.ours)
}
