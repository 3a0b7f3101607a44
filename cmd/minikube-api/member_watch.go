package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/internal/etcd"
)

const (
	watchInterval = 250 * time.Millisecond
	clearScreen   = "\x1b[H\x1b[J"
)

// watchMembers redraws a terminal. Anything else gets a new list when more than the logs' indexes has changed.
func watchMembers(cmd *cobra.Command, list func(etcd.Status) error) error {
	cluster, err := host.Find()
	if err != nil {
		return err
	}
	redraws := term.IsTerminal(int(os.Stdout.Fd()))
	for shown := ""; ; time.Sleep(watchInterval) {
		// A list that stood still for a program that hangs would look healthy.
		ctx, cancel := context.WithTimeout(cmd.Context(), 10*time.Second)
		status, err := control.Call[etcd.Status](ctx, cluster.Control, "member/list", nil)
		if cancel(); cmd.Context().Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		news := gist(status)
		if redraws {
			fmt.Fprintln(cmd.OutOrStdout(), clearScreen+time.Now().Format(time.TimeOnly))
		} else if news == shown {
			continue
		}
		if err := list(status); err != nil {
			return err
		}
		shown = news
	}
}

func gist(status etcd.Status) string {
	text := fmt.Sprintln(status.Notes())
	for _, m := range status.Members {
		text += fmt.Sprintln(m.Name, m.State, m.Role, m.Term)
	}
	return text
}
