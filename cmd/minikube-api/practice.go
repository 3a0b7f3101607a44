package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson/challenge"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

func init() { register(groupLearn, newPracticeCommand) }

func newPracticeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "practice [CHALLENGE|FILE]",
		Short: "Mend a broken cluster; with no name, list the challenges and your progress",
		Long: `Practice hands you a broken cluster and a task, in a shell that has kubectl, etcdctl and
minikube-api. With no name, it lists the challenges and your progress.

A challenge runs shell commands with your rights. Read a file that someone sends you before you start it.`,
		Example: `  minikube-api practice
  minikube-api practice nobody-answers
  minikube-api practice nobody-answers --no-shell     # and in any terminal:
  minikube-api practice check`,
		Args: cobra.MaximumNArgs(1),
	}
	show, attend := addOutputFlag(command), addShellFlag(command)
	command.RunE = func(cmd *cobra.Command, names []string) error {
		challenges, err := challenge.Load(names...)
		switch {
		case err != nil:
			return err
		case len(names) == 0 && cmd.Flags().Changed("no-shell"):
			return errors.New("--no-shell needs the name of a challenge")
		case len(names) == 0:
			return show(listChallenges(cmd, challenges))
		case cmd.Flags().Changed("output"):
			return errors.New("--output is for the list, which takes no name")
		}
		return attend(challenge.Start(cmd.Context(), challenges[0]))
	}
	for _, word := range challenge.Words {
		command.AddCommand(newPracticeWord(word))
	}
	command.AddCommand(newExamCommand(), newVerifyCommand(), newGradeCommand())
	return command
}

func listChallenges(cmd *cobra.Command, challenges []*challenge.Challenge) ([]challenge.Standing, [][]string) {
	standings, err := challenge.Progress(challenges)
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: your progress:", terminal.Line(err.Error()))
	}
	rows, solved := [][]string{{"NAME", "LEVEL", "TOPIC", "STATUS", "TITLE"}}, 0
	for _, s := range standings {
		rows = append(rows, []string{s.Name, s.Level, s.Topic, s.Summary(), s.Title})
		if s.Status == "solved" {
			solved++
		}
	}
	return standings, append(rows, []string{fmt.Sprintf(`%d of %d solved. Start one with "minikube-api practice NAME".`, solved, len(standings))})
}

// addShellFlag gives a command --no-shell. What it returns sees a session through, from its start to its close.
func addShellFlag(cmd *cobra.Command) (attend func(*challenge.Session, error) error) {
	noShell := cmd.Flags().Bool("no-shell", false, "only hold the cluster until Ctrl-C, for use from any terminal")
	return func(session *challenge.Session, err error) error {
		if err != nil {
			return err
		}
		in := cmd.InOrStdin()
		if *noShell {
			in = nil
		}
		return errors.Join(session.Attend(cmd.Context(), in, cmd.OutOrStdout()), session.Close())
	}
}

func newPracticeWord(word shell.Word) *cobra.Command {
	return &cobra.Command{
		Use: word.Name, Short: word.Help, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reply, err := challenge.Tell(cmd.Context(), word.Name)
			if err != nil {
				return err
			}
			reply.Show(cmd.OutOrStdout())
			if word.Name == "check" && !reply.Verdict.Solved() {
				return exitStatus(1)
			}
			return nil
		},
	}
}

func newExamCommand() *cobra.Command {
	var exam challenge.Exam
	command := &cobra.Command{
		Use:   "exam [CHALLENGE|FILE...]",
		Short: "Take several challenges against the clock, for a score",
		Long: `Exam draws challenges from those that you name, or from all, and gives them in order, without hints.
An easy one is worth 1 point, a medium one 2 and a hard one 3.`,
		Example: "  minikube-api practice exam\n  minikube-api practice exam --count 9 --time 1h --seed 7",
	}
	command.Flags().DurationVar(&exam.Time, "time", 45*time.Minute, "the time for the whole exam")
	count := command.Flags().Int("count", 6, "draw `N` challenges, or all if there are fewer")
	seed := command.Flags().Uint64("seed", 0, "the same `N` draws the same exam (default a new one)")
	attend := addShellFlag(command)
	command.RunE = func(cmd *cobra.Command, names []string) error {
		if *count < 1 || exam.Time <= 0 {
			return errors.New("--count and --time must be more than 0")
		}
		pool, err := challenge.Load(names...)
		if err != nil {
			return err
		}
		if !cmd.Flags().Changed("seed") {
			*seed = rand.Uint64N(1_000_000)
		}
		exam.Questions = challenge.Draw(pool, *count, *seed)
		say(cmd, "The seed of this exam is %d.", *seed)
		return attend(exam.Start(cmd.Context()))
	}
	return command
}
