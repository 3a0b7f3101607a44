package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

// A trial is a run of chaos on a cluster of its own, for the commands chaos and demo.
type trial struct {
	options host.Options
	config  chaos.Config
	onStage bool
	example bool
	save    string
}

func (t *trial) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Uint64Var(&t.config.Seed, "seed", 0, "choose the faults by this `NUMBER` (default a new one)")
	flags.StringVar(&t.save, "save", "", "save the run as an HTML `FILE` that replays it with no cluster")
	t.options.AddFlags(flags)
}

func (t *trial) run(cmd *cobra.Command) error {
	if !cmd.Flags().Changed("seed") {
		t.config.Seed = rand.Uint64N(1_000_000)
	}
	if err := t.config.Check(); err != nil {
		return err
	}
	// A mistake in the path must not come to light only when the run is over.
	if _, err := os.Stat(filepath.Dir(t.save)); err != nil {
		return err
	}
	t.options.Findable, t.config.NoDeployment, t.config.Progress = t.onStage, t.example, cmd.OutOrStdout()
	cluster, err := host.Start(cmd.Context(), t.options)
	if err != nil {
		return err
	}
	report, err := t.play(cmd, cluster)
	if report != nil && t.onStage && cmd.Context().Err() == nil {
		if err != nil {
			complain(err)
		}
		say(cmd, "\nThe cluster and its dashboard stay up. Ctrl-C stops them.")
		<-cmd.Context().Done()
	}
	if err = errors.Join(err, cluster.Close()); err == nil && !report.Passed() {
		return exitStatus(1)
	}
	return err
}

func (t *trial) play(cmd *cobra.Command, cluster *host.Host) (*chaos.Report, error) {
	ctx := cmd.Context()
	if err := t.setStage(ctx, cluster); err != nil {
		return nil, err
	}
	if t.onStage {
		say(cmd, "%s\nNo fault falls until you press Start there, or run \"minikube-api chaos start\". Ctrl-C goes on to the verdict.", cluster.Invitation())
	}
	say(cmd, "seed %d", t.config.Seed)
	report, err := chaos.Run(ctx, cluster.Cluster, t.options.Config, t.config)
	if report == nil {
		return nil, err
	}
	if err = errors.Join(err, report.Print(cmd.OutOrStdout())); t.save == "" {
		return report, err
	}
	page, failure := cluster.Dashboard.Replay(context.WithoutCancel(ctx))
	if failure == nil {
		failure = saveReplay(cmd, t.save, page)
	}
	return report, errors.Join(err, failure)
}

func (t *trial) setStage(ctx context.Context, cluster *host.Host) error {
	if t.example {
		if err := cluster.Dashboard.RunExample(ctx); err != nil {
			return err
		}
	}
	if !t.onStage && t.save == "" {
		return nil
	}
	t.config.Stage = cluster.Dashboard.NewStage()
	if cluster.Dashboard.Record(); t.onStage {
		return nil
	}
	return t.config.Stage.Set(chaos.Pace{Phase: chaos.Striking})
}
