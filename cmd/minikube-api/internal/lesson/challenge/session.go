package challenge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

// A Session is one sitting of a learner. It outlives its clusters, so it has a control server of its own, and a link
// that always leads to the current cluster's folder.
type Session struct {
	root        string
	server      *control.Server
	stopServing func() error
	env         []string // the learner's
	exam        *Exam    // if it is one

	mu      sync.Mutex // held for the whole of a word, from whichever terminal
	attempt *attempt
	begun   int // attempts
	hints   int // given for this challenge
}

// Start returns a session whose cluster is broken and ready. The context bounds only the start.
func Start(ctx context.Context, c *Challenge) (*Session, error) {
	s := &Session{}
	return s, s.start(ctx, c)
}

func (s *Session) start(ctx context.Context, c *Challenge) (err error) {
	if s.server, err = control.Listen(); err != nil {
		return err
	}
	control.Handle(s.server, "word", s.do)
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan error, 1)
	go func() { done <- s.server.Run(serving) }()
	s.stopServing = sync.OnceValue(func() error { stop(); return <-done })

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root, err = os.MkdirTemp("", "minikube-api-practice-*"); err == nil {
		err = s.replace(ctx, c)
	}
	if err != nil {
		return errors.Join(err, s.Close())
	}
	return nil
}

// replace moves to a new cluster and a new folder. If the set-up fails, the learner keeps what they had.
func (s *Session) replace(ctx context.Context, c *Challenge) error {
	s.begun++
	folder := filepath.Join(s.root, fmt.Sprintf("%d-%s", s.begun, c.ShortName()))
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	fresh, err := begin(ctx, c, folder, true)
	if err != nil {
		return err
	}
	control.Handle(fresh.host.Server, "practice", func(context.Context, struct{}) (control.Client, error) { return s.server.Client(), nil })
	if old := s.attempt; old != nil {
		if old.Challenge != c {
			s.hints = 0
		}
		err = errors.Join(old.close(), os.Remove(s.link()))
	}
	s.attempt = fresh
	return errors.Join(err, s.publish(ctx))
}

func (s *Session) link() string { return filepath.Join(s.root, "cluster") }

// profile is a script that another terminal can source.
func (s *Session) profile() string { return filepath.Join(s.root, "profile") }

// publish makes the current attempt the one that the learner's shells reach.
func (s *Session) publish(ctx context.Context) error {
	h := s.attempt.host
	if s.env == nil {
		for _, variable := range h.Environ() {
			// etcd's addresses would go stale, and the built-in etcdctl asks for them.
			if !strings.HasPrefix(variable, "ETCDCTL_ENDPOINTS=") {
				s.env = append(s.env, strings.ReplaceAll(variable, h.Folder.Path, s.link()))
			}
		}
	}
	sh, err := shell.New(ctx, s.attempt.folder, s.env)
	if err != nil {
		return err
	}
	defer sh.Close()
	return errors.Join(os.Symlink(h.Folder.Path, s.link()), os.WriteFile(s.profile(), []byte(sh.Profile()), 0o600))
}

// Close stops the cluster, and removes the learner's folders.
func (s *Session) Close() error {
	err := s.stopServing()
	if s.attempt != nil {
		err = errors.Join(err, s.attempt.close())
	}
	return errors.Join(err, os.RemoveAll(s.root))
}

// Tell gives a word to the session that runs the current cluster, in whichever process that is.
func Tell(ctx context.Context, word string) (Reply, error) {
	const start = `start one with "minikube-api practice NAME"`
	cluster, err := host.Find()
	if err != nil {
		return Reply{}, fmt.Errorf("no challenge was found; %s (%w)", start, err)
	}
	session, err := control.Call[control.Client](ctx, cluster.Control, "practice", nil)
	if err != nil {
		return Reply{}, fmt.Errorf("the cluster that is running has no challenge; %s", start)
	}
	return control.Call[Reply](ctx, session, "word", word)
}
