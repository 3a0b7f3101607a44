package lesson

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

// clusterOptions reads the front matter as the cluster flags that it stands for.
func (l *Lesson) clusterOptions() (options host.Options, err error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.AddFlags(flags)
	for _, f := range l.flags {
		known := flags.Lookup(f.name)
		switch {
		case known == nil:
			return options, l.errorf(f.line, "unknown key %q; front matter takes title, chapter, order, cluster and the cluster flags of \"minikube-api up\"", f.name)
		case l.noCluster:
			return options, l.errorf(f.line, "%s configures a cluster, but this lesson has \"cluster: none\"", f.name)
		}
		if err := known.Value.Set(f.value); err != nil {
			return options, l.errorf(f.line, "%s cannot be %q: %v", f.name, f.value, err)
		}
	}
	return options, nil
}

// A stage is what a lesson's commands act on.
type stage struct {
	env      []string
	greeting string
	close    func() error
}

func (r *Runner) setStage(ctx context.Context, l *Lesson, dir string) (stage, error) {
	if l.noCluster {
		env, err := host.WithoutCluster(dir)
		return stage{env: env, close: func() error { return nil }}, err
	}
	options := l.options
	options.Findable = r.Keep
	host, err := r.Host(ctx, options)
	if err != nil {
		return stage{}, fmt.Errorf("%s: starting its cluster: %w", l.Path, err)
	}
	return stage{env: host.Environ(), greeting: host.Greeting(), close: host.Close}, nil
}
