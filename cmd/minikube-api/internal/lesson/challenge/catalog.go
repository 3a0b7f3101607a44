package challenge

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/scenarios"
)

// Load returns the challenges of those names or in those files. With no names, it returns all that are built in,
// the easy ones first.
func Load(names ...string) ([]*Challenge, error) {
	if len(names) == 0 {
		return catalog()
	}
	challenges := make([]*Challenge, len(names))
	for i, name := range names {
		c, err := builtIn(name)
		if errors.Is(err, fs.ErrNotExist) {
			c, err = read(name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no challenge or file named %q; \"minikube-api practice\" lists the challenges", name)
		} else if err != nil {
			return nil, err
		}
		challenges[i] = c
	}
	return challenges, nil
}

func catalog() ([]*Challenge, error) {
	entries, err := scenarios.Challenges.ReadDir("challenges")
	if err != nil {
		return nil, err
	}
	all := make([]*Challenge, len(entries))
	for i, entry := range entries {
		if all[i], err = builtIn(strings.TrimSuffix(entry.Name(), ".md")); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b *Challenge) int {
		return cmp.Or(a.points()-b.points(), slices.Index(topics, a.Topic)-slices.Index(topics, b.Topic))
	})
	return all, nil
}

// topics are those of the built-in challenges, from the Pod down to the disk.
var topics = []string{"pods", "config", "services", "workloads", "scheduling", "volumes", "network", "access", "api", "control", "etcd"}

func builtIn(name string) (*Challenge, error) {
	file := "challenges/" + name + ".md"
	data, err := scenarios.Challenges.ReadFile(file)
	if err != nil {
		return nil, err
	}
	l, err := lesson.Parse("scenarios/"+file, data)
	if err != nil {
		return nil, err
	}
	return parse(name, l)
}

func read(path string) (*Challenge, error) {
	l, err := lesson.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(filepath.Join(l.Dir, filepath.Base(path)), l)
}

// ShortName is a challenge's name without the folder and the extension of its file.
func (c *Challenge) ShortName() string { return strings.TrimSuffix(filepath.Base(c.Name), ".md") }
