// Command minikube-api is a miniature Kubernetes control plane on real etcd, to learn from, test against and break.
//
// Each command has a file, whose init registers it. The logic is elsewhere: a command reads its arguments, makes
// one call and prints the answer.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/system"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// The headings of the help.
const (
	groupLearn   = "learn"
	groupCluster = "cluster"
	groupBreak   = "break"
	groupInspect = "inspect"
	groupTest    = "test"
)

var (
	commands = map[string][]func() *cobra.Command{}
	// programs are what this one becomes when it is started under another name, as by a link. They get the
	// arguments after the name, and signals have their usual effect until they call untilSignal.
	programs = map[string]func(args []string) error{}
)

// register lists a command under a heading.
func register(group string, build func() *cobra.Command) {
	commands[group] = append(commands[group], build)
}

// exitStatus is the error of a command that has said all that it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	program, found := programs[strings.TrimSuffix(filepath.Base(os.Args[0]), system.Exe)]
	if !found {
		program = runCommand
	}
	err := program(os.Args[1:])
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		complain(err)
		os.Exit(1)
	}
}

func complain(err error) { fmt.Fprintln(os.Stderr, "error:", terminal.Text(err.Error())) }

func runCommand(args []string) error {
	// Importing etcdctl turns this on, and a new command would then break the scripts that abbreviate an old one.
	cobra.EnablePrefixMatching = false
	ctx, stop := untilSignal()
	defer stop()
	root := newRoot()
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// untilSignal returns a context that ends at Ctrl-C, at SIGTERM, or when the terminal closes.
func untilSignal() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "minikube-api",
		Short: "A miniature Kubernetes control plane on real etcd, to learn from, test against and break",
		Example: `  minikube-api run quorum-loss               take a lesson
  minikube-api up                            run a cluster until Ctrl-C
  minikube-api exec -- kubectl get nodes     run a cluster for one command`,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee %q", err, cmd.CommandPath()+" --help")
	})
	for _, group := range []*cobra.Group{
		{ID: groupLearn, Title: "Learn:"},
		{ID: groupCluster, Title: "Run and use a cluster:"},
		{ID: groupBreak, Title: "Break it:"},
		{ID: groupInspect, Title: "Look inside it:"},
		{ID: groupTest, Title: "Test against it:"},
	} {
		root.AddGroup(group)
		for _, build := range commands[group.ID] {
			command := build()
			command.GroupID = group.ID
			root.AddCommand(command)
		}
	}
	return root
}
