package lesson

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

// programs are all that the course may call, so that it runs wherever Go does.
var programs = strings.Fields(`minikube-api kubectl etcdctl
	awk cat chmod cmp cp cut date dd diff env expr grep head ls mkdir mv paste rm sed sh sleep sort tail tee touch tr uniq wc xargs`)

func TestTheCourseIsInOrder(t *testing.T) {
	course, err := Course()
	if err != nil {
		t.Fatal(err)
	}
	for i, l := range course {
		if l.Title == "" || l.Order == 0 || !slices.Contains(chapters, l.Chapter) {
			t.Errorf("%s needs a title, an order, and one of the chapters %v", l.Path, chapters)
		}
		if i > 0 && course[i-1].Chapter == l.Chapter && course[i-1].Order == l.Order {
			t.Errorf("%s and %s have the same place", course[i-1].Path, l.Path)
		}
		if !strings.Contains(l.parts[len(l.parts)-1].prose, "## Things to try") {
			t.Errorf("%s does not end with things to try", l.Path)
		}
		if !slices.ContainsFunc(l.commands(), func(c *command) bool { return c.want.stated }) {
			t.Errorf("%s checks no output", l.Path)
		}
		checkPrograms(t, l)
	}
}

func checkPrograms(t *testing.T, l *Lesson) {
	allowed := slices.Clone(programs)
	for _, c := range l.commands() {
		script, err := shell.Parse(c.text)
		if err != nil {
			t.Fatal(err)
		}
		for node := range syntax.Preorder(script) {
			switch node := node.(type) {
			case *syntax.FuncDecl:
				allowed = append(allowed, node.Name.Value)
			case *syntax.CallExpr:
				if len(node.Args) == 0 {
					continue
				}
				if name := node.Args[0].Lit(); name != "" && !strings.Contains(name, "/") && !interp.IsBuiltin(name) && !slices.Contains(allowed, name) {
					t.Errorf("%s:%d: %s is not a POSIX tool", l.Path, c.line, name)
				}
			}
		}
	}
}

func TestTheManualsExampleParses(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/lessons.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)````markdown\n(.*?)````").FindSubmatch(manual)[1]
	if got := len(parse(t, string(example)).commands()); got != 5 {
		t.Errorf("got %d commands, want 5", got)
	}
}
