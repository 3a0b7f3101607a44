package main

import (
	"bytes"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson/challenge"
)

func addJudgeFlags(cmd *cobra.Command) (judge *challenge.Judge, junit *string) {
	judge = &challenge.Judge{}
	cmd.Flags().DurationVar(&judge.Patience, "wait", 10*time.Second, "how long an answer has to take effect")
	cmd.Flags().IntVar(&judge.AtOnce, "parallel", 4, "run `N` clusters at once")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if judge.AtOnce < 1 || judge.Patience < 0 {
			return errors.New("--parallel must be 1 or more, and --wait cannot be negative")
		}
		judge.Out = cmd.OutOrStdout()
		return nil
	}
	return judge, cmd.Flags().String("junit", "", "also write the results to `FILE` as JUnit XML")
}

func newVerifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify [CHALLENGE|FILE...]",
		Short: "Prove that a challenge of yours can be solved, and not by cheating",
		Long: `Verify proves that a challenge fails untouched, passes with each of its solutions, and fails on each
of its wrong answers. With no name, it verifies all that are built in.`,
		Example: "  minikube-api practice verify mine.md",
	}
	judge, junit := addJudgeFlags(command)
	command.RunE = func(cmd *cobra.Command, names []string) error {
		challenges, err := challenge.Load(names...)
		if err != nil {
			return err
		}
		results := judge.Verify(cmd.Context(), challenges)
		failures := lesson.Failures(results)
		say(cmd, "\n%d passed, %d failed", len(results)-failures, failures)
		if *junit != "" {
			err = lesson.WriteJUnit(*junit, "challenges", results)
		}
		if err == nil && failures > 0 {
			return exitStatus(1)
		}
		return err
	}
	return command
}

func newGradeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "grade FOLDER CHALLENGE|FILE...",
		Short: "Judge a folder of learners' scripts",
		Long: `Grade runs each script in bash, on a cluster of its own, and then the challenge's checks. The folder holds
LEARNER/CHALLENGE.sh or, for one challenge, LEARNER.sh. The exit status is 0 whatever the grades.

The scripts run with your rights. Grade them in a container or a virtual machine that holds nothing of value.`,
		Example: "  minikube-api practice grade answers/ nobody-answers mine.md --csv grades.csv",
		Args:    cobra.MinimumNArgs(2),
	}
	judge, junit := addJudgeFlags(command)
	csv := command.Flags().String("csv", "", "also write the grades to `FILE` as CSV")
	timeout := command.Flags().Duration("timeout", 2*time.Minute, "when to stop a script")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if *timeout <= 0 {
			return errors.New("--timeout must be more than 0")
		}
		challenges, err := challenge.Load(args[1:]...)
		if err != nil {
			return err
		}
		grades, err := judge.Grade(cmd.Context(), args[0], challenges, *timeout)
		if err != nil {
			return err
		}
		return reportGrades(cmd, grades, *csv, *junit)
	}
	return command
}

func reportGrades(cmd *cobra.Command, grades []challenge.Grade, csv, junit string) (err error) {
	results := make([]lesson.Result, len(grades))
	for i, grade := range grades {
		results[i] = grade.Result
	}
	say(cmd, "\n%d of %d solved", len(results)-lesson.Failures(results), len(results))
	if csv != "" {
		var table bytes.Buffer
		err = errors.Join(challenge.WriteCSV(&table, grades), os.WriteFile(csv, table.Bytes(), 0o644))
	}
	if junit != "" {
		err = errors.Join(err, lesson.WriteJUnit(junit, "grades", results))
	}
	return err
}
