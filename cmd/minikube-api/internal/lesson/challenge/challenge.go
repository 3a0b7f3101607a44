package challenge

import (
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/sim"
)

// levels are the grades of difficulty. In an exam, each is worth a point more than the one before.
var levels = []string{"easy", "medium", "hard"}

// A Challenge is a parsed page.
type Challenge struct {
	// Name is a built-in challenge's name, or else the absolute path of its file.
	Name                string
	Title, Level, Topic string

	dir     string
	options host.Options
	task    lesson.Section

	setUp, checks, hints, solutions, wrongAnswers []lesson.Section
}

func (c *Challenge) points() int { return slices.Index(levels, c.Level) + 1 }

// parse gives each part of a lesson its role, and checks all that can be checked without a cluster.
func parse(name string, l *lesson.Lesson) (*Challenge, error) {
	c := &Challenge{Name: name, Title: l.Title, Level: "medium", Topic: strings.Join(l.About["topic"], ","), dir: l.Dir}
	task, sections := l.Body().Split(2)
	for _, section := range sections {
		if err := c.add(section); err != nil {
			return nil, err
		}
	}
	if level := l.About["level"]; level != nil {
		c.Level = strings.Join(level, ",")
	}
	options, hasCluster := l.Cluster()
	switch {
	case !hasCluster:
		return nil, task.Errorf(`a challenge needs a cluster, and this one has "cluster: none"`)
	case options.Profile == sim.Quick:
		return nil, task.Errorf("a challenge runs under the realistic profile")
	case options.DataDir != "" || options.EtcdServers != nil || options.Listen != "":
		return nil, task.Errorf("each attempt gets a new cluster, so a challenge takes no data-dir, etcd-servers or listen")
	case !slices.Contains(levels, c.Level):
		return nil, task.Errorf("level must be easy, medium or hard, not %q", c.Level)
	case c.checks == nil:
		return nil, task.Errorf(`this is no challenge: it has no "## Checks"`)
	case c.solutions == nil:
		return nil, task.Errorf(`a challenge needs a "## Solution"`)
	case task.Markdown() == "":
		return nil, task.Errorf("there is no task; write it above the first ## heading")
	case task.HasCommands():
		return nil, task.Errorf(`the task is only shown; mark its fence text, or move the commands under "## Set-up"`)
	}
	c.task, c.options = task, options
	c.options.Profile = sim.Realistic
	return c, nil
}

// add takes a section by its heading, which may go on after a colon.
func (c *Challenge) add(s lesson.Section) error {
	role, _, _ := strings.Cut(strings.ToLower(s.Title), ":")
	switch role {
	case "set-up", "setup":
		c.setUp = append(c.setUp, s)
	case "checks":
		return c.addChecks(s)
	case "hints":
		return c.addHints(s)
	case "solution":
		c.solutions = append(c.solutions, s)
	case "wrong answer":
		c.wrongAnswers = append(c.wrongAnswers, s)
	default:
		return s.Errorf("unknown heading %q; below its task, a challenge has Set-up, Checks, Hints, Solution and Wrong answer", s.Title)
	}
	if !s.HasCommands() {
		return s.Errorf("%q has no console fence", s.Title)
	}
	return nil
}

func (c *Challenge) addChecks(s lesson.Section) error {
	lead, checks := s.Split(3)
	if checks == nil || lead.HasCommands() {
		return s.Errorf("put each check under a ### heading that says what must be true")
	}
	for _, check := range checks {
		if !check.HasCommands() {
			return check.Errorf("this check has no console fence, so it could never fail")
		}
		if check.Opening() == "" {
			return check.Errorf("above its commands, a check says what is still wrong when they fail")
		}
	}
	c.checks = append(c.checks, checks...)
	return nil
}

func (c *Challenge) addHints(s lesson.Section) error {
	lead, hints := s.Items()
	if hints == nil || lead.Markdown() != "" {
		return s.Errorf("the hints are a list, with an item for each")
	}
	if s.HasCommands() {
		return s.Errorf("a hint is only shown; mark its fence text")
	}
	c.hints = append(c.hints, hints...)
	return nil
}
