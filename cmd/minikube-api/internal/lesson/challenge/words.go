package challenge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

// learnersPatience is short, since somebody is waiting who can ask again.
const learnersPatience = 2 * time.Second

// Words are what a learner can say to a session.
var Words = []shell.Word{
	{Name: "task", Help: "Show the task again"},
	{Name: "check", Help: "Say what is right, and what is still wrong"},
	{Name: "hint", Help: "Give one more hint"},
	{Name: "solution", Help: "Show the solution, without running it"},
	{Name: "restart", Help: "Start this challenge again, on a new cluster"},
	{Name: "next", Help: "Leave this challenge, and start the next"},
}

// A Reply is a session's answer to a word.
type Reply struct {
	Verdict         Verdict
	Title, Markdown string
}

// Show prints a reply.
func (r Reply) Show(out io.Writer) {
	for _, f := range r.Verdict {
		lesson.ShowMark(out, !f.failed(), f.Claim, f.Complaint)
	}
	fmt.Fprintln(out)
	lesson.Show(out, r.Title, r.Markdown)
}

func (s *Session) do(ctx context.Context, word string) (Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.exam != nil && (word == "hint" || word == "solution") {
		return Reply{}, fmt.Errorf("there is no %s in an exam", word)
	}
	switch word {
	case "task":
		return s.task(), nil
	case "check":
		return s.check(ctx)
	case "hint":
		return s.hint(), nil
	case "solution":
		return Reply{Markdown: s.attempt.solutions[0].Markdown() + s.note(event{What: "solution"})}, nil
	case "restart":
		return s.move(ctx, s.attempt.Challenge)
	case "next":
		return s.next(ctx)
	}
	return Reply{}, fmt.Errorf("a challenge does not know the word %q", word)
}

// note records an event. It returns a warning to add to the reply if it cannot, since practice can go on without.
func (s *Session) note(e event) (warning string) {
	e.Challenge = s.attempt.Name
	if err := record(e); err != nil {
		return fmt.Sprintf("\n\nYour progress was not saved: `%v`", err)
	}
	return ""
}

func (s *Session) task() Reply {
	a := s.attempt
	reply := Reply{Title: fmt.Sprintf("%s (%s)", cmp.Or(a.Title, a.ShortName()), a.Level), Markdown: a.task.Markdown()}
	if files, _ := os.ReadDir(a.folder); len(files) > 0 {
		reply.Markdown += fmt.Sprintf("\n\nYour files are in `%s`.", a.folder)
	}
	if s.exam != nil {
		reply.Markdown += "\n\n" + s.exam.position()
	}
	reply.Markdown += s.note(event{What: "started"})
	return reply
}

func (s *Session) check(ctx context.Context) (Reply, error) {
	verdict, err := s.attempt.check(ctx, learnersPatience)
	if err != nil {
		return Reply{}, err
	}
	if !verdict.Solved() {
		return Reply{Verdict: verdict, Markdown: "Not yet. If you have only just changed something, give it a moment."}, nil
	}
	return Reply{Verdict: verdict, Markdown: "**Solved.** `next` goes on." + s.note(event{What: "solved"})}, nil
}

func (s *Session) hint() Reply {
	hints := s.attempt.hints
	if s.hints == len(hints) {
		all := ""
		for _, hint := range hints {
			all += hint.Markdown() + "\n"
		}
		return Reply{Markdown: all + "\nThere is no other hint. `solution` shows an answer."}
	}
	s.hints++
	return Reply{Markdown: fmt.Sprintf("Hint %d of %d:\n\n%s%s", s.hints, len(hints), hints[s.hints-1].Markdown(), s.note(event{What: "hint", Hint: s.hints}))}
}

func (s *Session) move(ctx context.Context, c *Challenge) (Reply, error) {
	if err := s.replace(ctx, c); err != nil {
		return Reply{}, err
	}
	return s.task(), nil
}

// next takes the first unsolved challenge after this one, going round at the end of the list.
func (s *Session) next(ctx context.Context) (Reply, error) {
	if s.exam != nil {
		return s.nextQuestion(ctx)
	}
	all, err := Load()
	if err != nil {
		return Reply{}, err
	}
	standings, _ := Progress(all) // The list reports damage.
	here := slices.IndexFunc(all, func(c *Challenge) bool { return c.Name == s.attempt.Name })
	for step := range all {
		if i := (here + 1 + step) % len(all); i != here && standings[i].Status != "solved" {
			return s.move(ctx, all[i])
		}
	}
	return Reply{}, errors.New("you have solved all the others")
}
