package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/syntax"
)

// page is a file of the manual.
type page struct {
	path            string
	fences          map[string][]string // by language
	links, headings []string
}

var (
	notInAnchors  = regexp.MustCompile(`[^a-z0-9 _-]`)
	declaration   = regexp.MustCompile(`(?m)^(?:type|func(?: \(.*?\))?) (\w+)`)
	qualifiedName = regexp.MustCompile("`([a-z]+\\.\\w+)`")
)

func readPage(t *testing.T, path string) page {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := page{path: path, fences: map[string][]string{}}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			language := string(node.Language(source))
			p.fences[language] = append(p.fences[language], string(node.Lines().Value(source)))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			words := notInAnchors.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			p.headings = append(p.headings, strings.ReplaceAll(words, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func inRepository(t *testing.T, path string) string {
	absolute, err := filepath.Abs(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	return absolute
}

func forEachPage(t *testing.T, test func(*testing.T, page)) {
	t.Parallel()
	paths, _ := filepath.Glob(inRepository(t, "docs/*.md"))
	for _, path := range append(paths, inRepository(t, "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, readPage(t, path))
		})
	}
}

func TestEachPageOfTheManualPassesAsALesson(t *testing.T) {
	forEachPage(t, func(t *testing.T, p page) {
		if len(p.fences["console"]) == 0 {
			return
		}
		if output, status := newSession(t).run("run", p.path); status != 0 {
			t.Error(output)
		}
	})
}

// A sh fence is for what a lesson cannot run, such as a command that waits for Ctrl-C.
func TestTheOtherExamplesNameWhatExists(t *testing.T) {
	forEachPage(t, func(t *testing.T, p page) {
		for _, fence := range p.fences["sh"] {
			runnable := true
			for _, words := range callsIn(t, fence) {
				runnable = runnable && (words[0] == "kubectl" || words[0] == "etcdctl")
				checkCall(t, words)
			}
			if runnable {
				t.Errorf("a lesson could run this, so it belongs in a console fence:\n%s", fence)
			}
		}
	})
}

func callsIn(t *testing.T, script string) (calls [][]string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, script)
	}
	for node := range syntax.Preorder(parsed) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, script[word.Pos().Offset():word.End().Offset()])
			}
			calls = append(calls, words)
		}
	}
	return calls
}

func checkCall(t *testing.T, words []string) {
	switch words[0] {
	case "minikube-api":
		command, args, err := newRoot().Find(words[1:])
		if err == nil {
			err = command.ParseFlags(args)
		}
		if err == nil && !command.DisableFlagParsing {
			err = command.ValidateArgs(command.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: %v", words, err)
		}
	case "go":
		for _, word := range words {
			if _, err := os.Stat(inRepository(t, strings.TrimSuffix(word, "..."))); err != nil && strings.HasPrefix(word, "./") {
				t.Errorf("%s: %v", words, err)
			}
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	forEachPage(t, func(t *testing.T, p page) {
		for _, link := range p.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := p.path
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", link, err)
			} else if anchor != "" && !slices.Contains(readPage(t, target).headings, anchor) {
				t.Errorf("%s: there is no such heading", link)
			}
		}
	})
}

func TestTheTourNamesWhatExists(t *testing.T) {
	t.Parallel()
	declared := map[string]bool{"spec.nodeName": true}
	err := filepath.WalkDir(inRepository(t, "."), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			declared[filepath.Base(filepath.Dir(path))+"."+string(match[1])] = true
		}
		return err
	})
	tour, readErr := os.ReadFile(inRepository(t, "docs/tour.md"))
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	for _, match := range qualifiedName.FindAllStringSubmatch(string(tour), -1) {
		if !declared[match[1]] {
			t.Errorf("there is no %s", match[1])
		}
	}
}
