package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/raftlab"
)

func init() { register(groupLearn, newRaftCommand) }

func newRaftCommand() *cobra.Command {
	var config raftlab.Config
	var lines []string
	var session string
	command := &cobra.Command{
		Use:   "raft [SCRIPT]",
		Short: "Step through Raft by hand, with etcd's own library",
		Long: `Raft runs a small Raft cluster that moves only when you say so, and explains each step. It takes its commands
from a script, from -e, or at a prompt, where "help" lists them. The same seed always gives the same run.
The exit status is 1 if one of Raft's safety properties was broken.`,
		Example: `  minikube-api raft --nodes 5
  minikube-api raft -e 'tick 20; propose x; crash leader; tick 30; show'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			signal.Reset() // there is nothing to clean up, and a read would not notice the context
			if config.Nodes == 0 {
				return errors.New("--nodes must be 1 or more")
			}
			lab, err := raftlab.New(config)
			if err != nil {
				return err
			}
			if session != "" {
				if err := playFile(lab, session, io.Discard); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
			err = driveLab(lab, args, lines, cmd.OutOrStdout())
			showOnPage(cmd.Context(), lab.State())
			if session != "" {
				err = errors.Join(err, os.WriteFile(session, []byte(strings.Join(lab.State().Script, "\n")+"\n"), 0o644))
			}
			if err == nil && len(lab.State().Violations) > 0 {
				return exitStatus(1)
			}
			return err
		},
	}
	command.Flags().IntVar(&config.Nodes, "nodes", 3, "start with `N` nodes")
	command.Flags().Uint64Var(&config.Seed, "seed", 0, "draw the election timeouts from seed `N`")
	command.Flags().StringArrayVarP(&lines, "execute", "e", nil, "run `COMMANDS`, after the script if there is one")
	command.Flags().StringVar(&session, "session", "", "go on from the lab saved in `FILE`, and rewrite that file")
	return command
}

// showOnPage lets the dashboard of the lesson that runs this command follow the lab. The lesson does not depend on it.
func showOnPage(ctx context.Context, state raftlab.State) {
	const mostEvents = 1000
	if page, found := host.FindPage(); found {
		state.Events = state.Events[max(len(state.Events)-mostEvents, 0):]
		_, _ = control.Call[any](ctx, page, "dashboard/lab/follow", state)
	}
}

func driveLab(lab *raftlab.Lab, scripts, lines []string, out io.Writer) error {
	switch {
	case len(scripts) > 0:
		if err := playFile(lab, scripts[0], out); err != nil {
			return err
		}
	case len(lines) > 0:
	case term.IsTerminal(int(os.Stdin.Fd())):
		return promptLab(lab, out)
	default:
		return lab.Play(os.Stdin, out)
	}
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		said, err := lab.Do(line)
		if fmt.Fprint(out, said); err != nil {
			return err
		}
	}
	return nil
}

func playFile(lab *raftlab.Lab, path string, out io.Writer) error {
	script, err := os.Open(path)
	if err != nil {
		return err
	}
	defer script.Close()
	if err := lab.Play(script, out); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func promptLab(lab *raftlab.Lab, out io.Writer) error {
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), cooked) }()
	screen := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, out}, "raft> ")
	fmt.Fprintln(screen, `Try "tick 20". "help" lists the commands, and "exit" or Ctrl-D ends.`)
	for line := "show"; err == nil && strings.TrimSpace(line) != "exit"; line, err = screen.ReadLine() {
		said, mistake := lab.Do(line)
		if fmt.Fprint(screen, said); mistake != nil {
			fmt.Fprintln(screen, "error:", mistake)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
