package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/scenarios"
)

// chapters are the course's, in reading order.
var chapters = []string{"objects", "workloads", "apply", "resourceVersion", "leases", "crds", "overload", "etcd", "raft"}

// Course returns the built-in lessons in reading order.
func Course() ([]*Lesson, error) {
	entries, err := scenarios.FS.ReadDir(".")
	if err != nil {
		return nil, err
	}
	course := make([]*Lesson, len(entries))
	for i, entry := range entries {
		if course[i], err = builtIn(entry.Name()); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(course, func(a, b *Lesson) int {
		return cmp.Or(slices.Index(chapters, a.Chapter)-slices.Index(chapters, b.Chapter), a.Order-b.Order)
	})
	return course, nil
}

func builtIn(file string) (*Lesson, error) {
	data, err := scenarios.FS.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return Parse("scenarios/"+file, data)
}

// Name is what a built-in lesson is called on the command line.
func (l *Lesson) Name() string {
	return strings.TrimSuffix(strings.TrimPrefix(l.Path, "scenarios/"), ".md")
}

// Load returns the built-in lesson of that name, or else the one in that file.
func Load(name string) (*Lesson, error) {
	if l, err := builtIn(name + ".md"); !errors.Is(err, fs.ErrNotExist) {
		return l, err
	}
	l, err := Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no lesson or file named %q; \"minikube-api lessons\" lists the lessons", name)
	}
	return l, err
}
