package host

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/project"
	"github.com/minikubeapi/minikube-api/internal/report"
)

// verdict holds the checks that package simtest would make as a test ends.
type verdict struct {
	mu     sync.Mutex
	checks []func() []string
}

func (v *verdict) add(check func() []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.checks = append(v.checks, check)
}

func (v *verdict) note(problem string) { v.add(func() []string { return []string{problem} }) }

func (v *verdict) problems() []string {
	v.mu.Lock()
	checks := slices.Clone(v.checks)
	v.mu.Unlock()
	problems := []string{}
	for _, check := range checks {
		problems = append(problems, check()...)
	}
	return problems
}

// offerTesting gives a test in another process what package simtest gives one in this process.
func (h *Host) offerTesting() {
	s, c := h.Server, h.Cluster
	control.Handle(s, "apply", c.Apply)
	control.Handle(s, "load", func(ctx context.Context, paths []string) (nothing, error) {
		return nothing{}, project.Load(ctx, c.RESTConfig(), paths...)
	})
	control.Handle(s, "webhooks/load", func(ctx context.Context, paths []string) (*project.WebhookServer, error) {
		dir, err := os.MkdirTemp(h.Folder.Path, "webhooks-*")
		if err != nil {
			return nil, err
		}
		return project.LoadWebhooks(ctx, c.RESTConfig(), dir, paths...)
	})
	control.Handle(s, "operator", h.operator)
	control.Handle(s, "user", h.user)
	control.Handle(s, "problems", query(h.verdict.problems))
	control.Handle(s, "report", query(func() string { return report.Write(c.RESTConfig(), parts.Of(c)) }))
}

func (h *Host) operator(ctx context.Context, paths []string) (kubeconfig string, err error) {
	account, err := project.LoadRole(ctx, h.Cluster.RESTConfig(), paths...)
	if err != nil {
		return "", err
	}
	config, err := h.Cluster.ServiceAccountConfig(ctx, account.Namespace, account.Name)
	if err != nil {
		return "", err
	}
	h.verdict.add(func() []string { return report.MissingPermissions(&parts.Of(h.Cluster).Faults.Log, account) })
	return h.saveKubeconfig(config, account.Namespace)
}

type identity struct {
	Name   string
	Groups []string
}

func (h *Host) user(_ context.Context, who identity) (kubeconfig string, err error) {
	if who.Name == "" {
		return "", errors.New("a user needs a name")
	}
	config, err := h.Cluster.UserConfig(who.Name, who.Groups...)
	if err != nil {
		return "", err
	}
	return h.saveKubeconfig(config, "")
}

func (h *Host) saveKubeconfig(config *rest.Config, namespace string) (path string, err error) {
	text, err := kubeconfigOf(config, namespace)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(h.Folder.Path, "kubeconfig-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	return file.Name(), errors.Join(err, file.Close())
}
