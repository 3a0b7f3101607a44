package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
)

func init() { register(groupLearn, newLessonsCommand) }

func newLessonsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lessons",
		Short: "List the lessons, in reading order",
		Long:  `Lessons lists the course in reading order. Take one with "minikube-api run NAME".`,
		Args:  cobra.NoArgs,
	}
	show := addOutputFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		course, err := lesson.Course()
		if err != nil {
			return err
		}
		var listed []map[string]string
		rows := [][]string{{"NAME", "CHAPTER", "TITLE"}}
		for _, l := range course {
			listed = append(listed, map[string]string{"name": l.Name(), "chapter": l.Chapter, "title": l.Title})
			rows = append(rows, []string{l.Name(), l.Chapter, l.Title})
		}
		return show(listed, rows)
	}
	return command
}
