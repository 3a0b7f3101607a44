package challenge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// An event is a line of the progress file. The file only grows, by one write for each event, so sessions need no
// lock, and damage costs only the lines that it touches.
type event struct {
	Challenge string    `json:"challenge"`
	What      string    `json:"event"` // started, hint, solution or solved
	Hint      int       `json:"hint,omitempty"`
	Time      time.Time `json:"time"`
}

func progressFile() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "minikube-api", "progress.jsonl"), nil
}

func record(e event) error {
	path, err := progressFile()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	e.Time = time.Now().UTC().Truncate(time.Second)
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "\n%s\n", line) // The first newline ends a line that was cut short.
	return errors.Join(err, f.Close())
}

// A Standing is how far the learner has got with a challenge. Help that they took after solving it does not count.
type Standing struct {
	Name  string `json:"name"`
	Level string `json:"level"`
	Topic string `json:"topic"`
	Title string `json:"title"`
	// Status is new, started or solved.
	Status      string    `json:"status"`
	Hints       int       `json:"hints"`
	SawSolution bool      `json:"sawSolution"`
	SolvedAt    time.Time `json:"solvedAt,omitzero"`
}

// Progress returns a standing for each challenge. They are good even with an error, which says what could not be read.
func Progress(challenges []*Challenge) ([]Standing, error) {
	events, err := readEvents()
	standings := make([]Standing, len(challenges))
	for i, c := range challenges {
		standings[i] = Standing{Name: c.Name, Level: c.Level, Topic: c.Topic, Title: c.Title, Status: "new"}
		for _, e := range events[c.Name] {
			standings[i].note(e)
		}
	}
	return standings, err
}

func (s *Standing) note(e event) {
	if s.Status == "solved" {
		return
	}
	s.Status, s.Hints = "started", max(s.Hints, e.Hint)
	switch e.What {
	case "solution":
		s.SawSolution = true
	case "solved":
		s.Status, s.SolvedAt = "solved", e.Time
	}
}

// Summary is the standing in a word or two.
func (s Standing) Summary() string {
	switch {
	case s.Status == "new":
		return "-"
	case s.Status == "solved" && s.SawSolution:
		return "shown"
	case s.Status == "solved" && s.Hints > 0:
		return "hinted"
	}
	return s.Status
}

func readEvents() (map[string][]event, error) {
	path, err := progressFile()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	events, number := map[string][]event{}, 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		number++
		var e event
		if json.Unmarshal(line, &e) == nil {
			events[e.Challenge] = append(events[e.Challenge], e)
		} else if err == nil && len(bytes.TrimSpace(line)) > 0 {
			err = fmt.Errorf("%s:%d is damaged; such lines are passed over, and can be deleted", path, number)
		}
	}
	return events, err
}
