package report

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

const (
	timeout = 5 * time.Second
	// longest is the most lines of a section.
	longest = 20
)

// Write returns the report on a cluster. It needs no quorum.
func Write(admin *rest.Config, cluster *parts.Parts) string {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	// These come before the report's own requests, which would be among them.
	broken, requests := brokenParts(ctx, cluster), recentRequests(&cluster.Faults.Log)
	writes, reads := refusals(&cluster.Faults.Log)
	objects := reader{admin}
	unready := objects.unready(ctx)
	warnings, events := objects.events(ctx)

	var text strings.Builder
	text.WriteString("the cluster's report:\n")
	section := func(title string, lines []string) {
		if len(lines) > longest {
			lines = append(lines[:longest:longest], fmt.Sprintf("(and %d more)", len(lines)-longest))
		}
		if len(lines) > 0 {
			text.WriteString(title + ":\n")
		}
		for _, line := range lines {
			text.WriteString("  " + terminal.Line(oneLine(line)) + "\n")
		}
	}
	section("Refused writes", writes)
	section("Refused reads", reads)
	section("Not ready", unready)
	section("Broken on purpose", broken)
	section("Warnings", latest(warnings))
	section("Other Events", latest(events))
	section("Last requests, but for the cluster's own", latest(requests))
	if len(requests) == 0 {
		text.WriteString("No client has asked for any object.\n")
	}
	return text.String()
}

func latest(lines []string) []string { return lines[max(0, len(lines)-longest):] }

func brokenParts(ctx context.Context, cluster *parts.Parts) (lines []string) {
	if cluster.Members != nil {
		if status := cluster.Members.Status(ctx, 0); !status.Quorum {
			lines = append(lines, fmt.Sprintf("etcd has no quorum: %d of %d members are in touch", status.Connected, status.Voters))
		}
	}
	for _, machine := range cluster.Fleet.Machines() {
		if !machine.On {
			lines = append(lines, machine.Name+" is stopped")
		}
	}
	for _, fault := range cluster.Faults.List() {
		lines = append(lines, fmt.Sprintf("fault %d (%s: %s) has fired %d×", fault.ID, fault.Match, fault.Effect, fault.Fired))
	}
	return lines
}
