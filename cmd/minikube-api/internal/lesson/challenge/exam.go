package challenge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// An Exam is some challenges, taken in order against the clock, without help.
type Exam struct {
	Questions []*Challenge
	Time      time.Duration

	deadline time.Time
	verdicts []Verdict // of the questions that have been left
}

// Draw picks challenges from each level in turn, so that exams of one length are equally hard. The easy ones come first.
func Draw(pool []*Challenge, count int, seed uint64) []*Challenge {
	byLevel := make([][]*Challenge, len(levels))
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(pool)) {
		level := pool[i].points() - 1
		byLevel[level] = append(byLevel[level], pool[i])
	}
	var drawn []*Challenge
	for round := range pool {
		for _, level := range byLevel {
			if round < len(level) && len(drawn) < count {
				drawn = append(drawn, level[round])
			}
		}
	}
	slices.SortStableFunc(drawn, func(a, b *Challenge) int { return a.points() - b.points() })
	return drawn
}

// Start sets up the first question, and then starts the clock.
func (e *Exam) Start(ctx context.Context) (*Session, error) {
	s := &Session{exam: e}
	err := s.start(ctx, e.Questions[0])
	s.mu.Lock()
	defer s.mu.Unlock()
	e.deadline = time.Now().Add(e.Time)
	return s, err
}

func (e *Exam) left() time.Duration { return max(0, time.Until(e.deadline).Round(time.Second)) }

func (e *Exam) position() string {
	return fmt.Sprintf("This is question %d of %d, and there is %s left.", len(e.verdicts)+1, len(e.Questions), e.left())
}

func (s *Session) nextQuestion(ctx context.Context) (Reply, error) {
	e := s.exam
	if len(e.verdicts)+1 == len(e.Questions) {
		return Reply{}, errors.New("this is the last question; to hand in, type exit in the exam's shell, or press Ctrl-C where it runs without one")
	}
	marked, err := s.check(ctx)
	if err == nil {
		err = s.replace(ctx, e.Questions[len(e.verdicts)+1])
	}
	if err != nil {
		return Reply{}, err
	}
	e.verdicts = append(e.verdicts, marked.Verdict)
	return s.task(), nil
}

// handIn marks the current question and prints the score. Nobody else may be using the session.
func (s *Session) handIn(ctx context.Context, out io.Writer) error {
	e := s.exam
	if e.left() == 0 {
		fmt.Fprintln(out, "\nTime is up.")
	}
	marked, err := s.check(ctx)
	if err != nil {
		return err
	}
	verdicts, score, most := slices.Concat(e.verdicts, []Verdict{marked.Verdict}), 0, 0
	rows := [][]string{{"CHALLENGE", "LEVEL", "CHECKS", "POINTS"}}
	for i, c := range e.Questions {
		checks, points := "not reached", 0
		if i < len(verdicts) {
			checks = fmt.Sprintf("%d of %d", len(c.checks)-len(verdicts[i].failures()), len(c.checks))
			// All or nothing, since the checks that guard against cheating pass from the start.
			if verdicts[i].Solved() {
				points = c.points()
			}
		}
		score, most = score+points, most+c.points()
		rows = append(rows, []string{c.ShortName(), c.Level, checks, strconv.Itoa(points)})
	}
	fmt.Fprintln(out)
	return terminal.Table(out, append(rows, []string{fmt.Sprintf("Score: %d of %d points (%d%%)", score, most, 100*score/most)}))
}
