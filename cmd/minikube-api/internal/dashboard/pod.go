package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

const (
	shownPodEvents = 50
	shownLogLines  = 200
)

type eventFields struct {
	InvolvedObject           corev1.ObjectReference
	Type, Reason, Message    string
	Count                    int
	LastTimestamp, EventTime time.Time
}

// A podStory is what etcd and its node can tell of a Pod. Neither takes a quorum.
type podStory struct {
	Loaded bool       `json:"loaded"`
	Stored bool       `json:"stored"`
	Node   string     `json:"node"`
	Events []podEvent `json:"events"` // newest first; they outlive the Pod
	Logs   []podLog   `json:"logs"`
}

type podEvent struct {
	Time    time.Time `json:"time"`
	Warning bool      `json:"warning"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Count   int       `json:"count"`
}

type podLog struct {
	Container string `json:"container"`
	Text      string `json:"text"`
	Error     string `json:"error"`
}

func (d *Dashboard) pod(ctx context.Context, wanted object) (podStory, error) {
	_, _, _ = d.connect(ctx) // With no member to follow, the mirror still has what it last saw.
	all, revision := d.mirror.all()
	s := d.mirror.get(podKey(wanted.Namespace, wanted.Name))
	story := podStory{Loaded: revision > 0, Stored: s != nil && s.fields != nil, Events: []podEvent{}, Logs: []podLog{}}
	events := slices.DeleteFunc(all, func(e *summary) bool {
		if e.folder != "events" || e.fields == nil {
			return true
		}
		// A StatefulSet gives a new Pod the name of an old one.
		about := e.InvolvedObject
		return about.Kind != "Pod" || about.Namespace != wanted.Namespace || about.Name != wanted.Name ||
			story.Stored && about.UID != "" && about.UID != s.Metadata.UID
	})
	slices.SortFunc(events, func(a, b *summary) int { return cmp.Compare(b.revision, a.revision) })
	for _, e := range events[:min(len(events), shownPodEvents)] {
		story.Events = append(story.Events, podEvent{
			cmp.Or(e.LastTimestamp, e.EventTime), e.Type == corev1.EventTypeWarning, terminal.Line(e.Reason), terminal.Line(e.Message), e.Count,
		})
	}
	if story.Stored {
		story.Node = s.Spec.NodeName
		for _, container := range slices.Concat(s.Spec.InitContainers, s.Spec.Containers) {
			story.Logs = append(story.Logs, d.log(ctx, s, container.Name))
		}
	}
	return story, nil
}

func (d *Dashboard) log(ctx context.Context, s *summary, container string) podLog {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Metadata.Namespace, Name: s.Metadata.Name, UID: s.Metadata.UID},
		Spec:       corev1.PodSpec{NodeName: s.Spec.NodeName},
	}
	var text strings.Builder
	options := &corev1.PodLogOptions{Container: container, TailLines: new(int64(shownLogLines))}
	if err := parts.Of(d.cluster).Fleet.Logs(ctx, pod, options, &text); err != nil {
		return podLog{Container: container, Error: err.Error()}
	}
	return podLog{Container: container, Text: strings.Join(shorten(split(text.String())), "\n")}
}

func podKey(namespace, name string) string { return registryPrefix + "pods/" + namespace + "/" + name }
