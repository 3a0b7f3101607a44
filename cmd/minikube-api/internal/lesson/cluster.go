package lesson

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

func clusterFlags(options *host.Options) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.AddFlags(flags)
	return flags
}

// clusterOptions reads the front matter as the cluster flags that it stands for.
func (l *Lesson) clusterOptions() (options host.Options, err error) {
	flags := clusterFlags(&options)
	for _, f := range l.flags {
		if l.noCluster {
			return options, l.errorf(f.line, "%s configures a cluster, but this lesson has \"cluster: none\"", f.name)
		}
		if err := flags.Lookup(f.name).Value.Set(f.value); err != nil {
			return options, l.errorf(f.line, "%s cannot be %q: %v", f.name, f.value, err)
		}
	}
	return options, nil
}

// A stage is what a lesson's commands act on.
type stage struct {
	env  []string
	host *host.Host // nil if the lesson has neither a cluster nor a dashboard
}

func (r *Runner) setStage(ctx context.Context, l *Lesson, dir string) (stage, error) {
	if l.noCluster {
		env, err := host.WithoutCluster(dir)
		if err != nil || !r.Dashboard {
			return stage{env: env}, err
		}
		page, err := host.StartPage()
		if err != nil {
			return stage{}, err
		}
		return stage{env: append(env, page.PageVariable()), host: page}, nil
	}
	options := l.options
	options.Findable = r.Keep || r.Step
	host, err := r.Host(ctx, options)
	if err != nil {
		return stage{}, fmt.Errorf("%s: starting its cluster: %w", l.Path, err)
	}
	return stage{env: host.Environ(), host: host}, nil
}
