package simtest

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/minikubeapi/minikube-api/internal/terminal"
	"github.com/minikubeapi/minikube-api/sim"
)

const (
	reportedRequests = 50
	reportedEvents   = 25
	reportTimeout    = 5 * time.Second
	clock            = "15:04:05.000"
)

// fromCache asks for what an API server remembers, which takes no quorum.
var fromCache = metav1.ListOptions{ResourceVersion: "0"}

// report says what the cluster has been doing.
func report(cluster *sim.Cluster) string {
	var text strings.Builder
	text.WriteString("the cluster's recent requests, but for its own reads and heartbeats:\n")
	for _, request := range last(reportedRequests, slices.DeleteFunc(cluster.Requests(sim.Match{}), routine)) {
		fmt.Fprintf(&text, "  %s %s\n", request.Time.Format(clock), request)
	}
	text.WriteString("its recent Events:\n")
	events, err := listEvents(cluster)
	if err != nil {
		fmt.Fprintf(&text, "  cannot be read: %s\n", terminal.Line(err.Error()))
	}
	for _, event := range last(reportedEvents, events) {
		about := event.InvolvedObject
		line := fmt.Sprintf("%s %s %s %s: %s", event.Type, event.Reason, about.Kind, path.Join(about.Namespace, about.Name), event.Message)
		fmt.Fprintf(&text, "  %s\n", terminal.Line(line))
	}
	return text.String()
}

// routine reports whether a request is the built-in controllers' background noise.
func routine(r sim.Request) bool {
	builtIn := strings.HasPrefix(r.User, "system:kube-") || strings.HasPrefix(r.User, "system:node:") ||
		strings.HasPrefix(r.User, "system:serviceaccount:kube-system:")
	return builtIn && !r.Faulted &&
		(slices.Contains([]string{"get", "list", "watch"}, r.Verb) || r.Resource == "leases" || r.Resource == "events")
}

func listEvents(cluster *sim.Cluster) ([]corev1.Event, error) {
	ctx, cancel := context.WithTimeout(context.Background(), reportTimeout)
	defer cancel()
	client, err := corev1client.NewForConfig(cluster.RESTConfig())
	if err != nil {
		return nil, err
	}
	list, err := client.Events(metav1.NamespaceAll).List(ctx, fromCache)
	if err != nil {
		return nil, err
	}
	// An Event's times are whole seconds. Its revision gives the true order.
	slices.SortFunc(list.Items, func(a, b corev1.Event) int {
		return cmp.Or(cmp.Compare(len(a.ResourceVersion), len(b.ResourceVersion)), cmp.Compare(a.ResourceVersion, b.ResourceVersion))
	})
	return list.Items, nil
}

func last[T any](n int, all []T) []T { return all[max(0, len(all)-n):] }
