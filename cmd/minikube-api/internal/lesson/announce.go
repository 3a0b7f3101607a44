package lesson

import (
	"errors"
	"strings"
)

// announce tells the dashboard which command is next.
func (s *session) announce(next *command) {
	s.page.Command = next.text
	s.tellPage()
}

func (s *session) announceEnd(err error) {
	if s.page.Ended, s.page.Stopped = true, errors.Is(err, errStopped); err != nil {
		s.page.Failure = err.Error()
	}
	s.tellPage()
}

func (s *session) tellPage() {
	if s.stage.host != nil {
		s.page.Title, s.page.Step, s.page.Steps = s.lesson.Title, min(s.step, s.lesson.Steps()), s.lesson.Steps()
		s.stage.host.Dashboard.Follow(s.page)
	}
}

func lastParagraph(prose string) string {
	paragraphs := strings.Split(strings.TrimSpace(prose), "\n\n")
	return paragraphs[len(paragraphs)-1]
}
