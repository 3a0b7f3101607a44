package trace

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A narrator tells a timeline what a cluster's parts would, a millisecond apart.
type narrator struct {
	*Timeline
	now time.Time
}

func newNarrator() *narrator {
	return &narrator{New(), time.Now().Add(-time.Minute).Truncate(time.Second)}
}

func (n *narrator) tell(kind string, attributes ...any) {
	n.now = n.now.Add(time.Millisecond)
	record := slog.NewRecord(n.now, slog.LevelDebug, kind, 0)
	record.Add(attributes...)
	_ = n.Handle(context.Background(), record)
}

func (n *narrator) write(user, resource, name string, revision, by int) {
	n.tell(request, "server", "apiserver-1", "user", user, "verb", "create", "resource", resource, "namespace", "default",
		"name", name, "code", 201, "revision", revision, "reconcile", by)
}

func (n *narrator) renew(revision int) {
	n.tell(request, "user", "system:node:simulated", "verb", "patch", "group", "coordination.k8s.io", "resource", "leases",
		"namespace", "kube-node-lease", "name", "node-1", "code", 200, "revision", revision)
	n.tell(event, "server", "apiserver-1", "key", "/registry/leases/kube-node-lease/node-1", "revision", revision, "type", "MODIFIED")
	n.tell(reconcile, "controller", "node-lifecycle", "key", "node-1", "cause", revision, "reconcile", 1_000_000+revision)
}

func expect(t *testing.T, lines []Line, want ...string) {
	t.Helper()
	var got []string
	for _, l := range lines {
		got = append(got, strings.Repeat(" ", l.Depth)+l.Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the lines differ (-want +got):\n%s", diff)
	}
}

func deployment() *narrator {
	n := newNarrator()
	n.write("admin", "deployments", "web", 10, 0)
	n.tell(event, "server", "apiserver-1", "key", "/registry/deployments/default/web", "revision", 10, "type", "ADDED")
	n.tell(reconcile, "controller", "garbage-collector", "key", "default/web", "cause", 10, "reconcile", 1)
	n.write("system:serviceaccount:kube-system:deployment-controller", "replicasets", "web-1", 11, 2)
	n.tell(reconcile, "controller", "deployment", "key", "default/web", "cause", 10, "reconcile", 2, "took", 1500*time.Microsecond)
	n.renew(12)
	n.write("admin", "configmaps", "unrelated", 13, 0)
	n.tell(fault, "action", "kill", "target", "etcd-1")
	n.tell(election, "lease", "etcd", "holder", "etcd-2", "term", uint64(3))
	n.write("replicaset-controller", "pods", "web-1-a", 14, 3)
	n.tell(reconcile, "controller", "replicaset", "key", "default/web-1", "cause", 11, "reconcile", 3, "took", 1500*time.Microsecond)
	n.tell(fault, "action", "start", "target", "etcd-1")
	return n
}

func TestAWriteIsFollowedToItsEffectsAndBackToItsCause(t *testing.T) {
	n := deployment()
	for _, write := range []string{"10", "deployments/web", "Deployment/default/web"} {
		chain, err := n.Follow(write)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, chain.Causes)
		expect(t, chain.Effects,
			"admin create deployments default/web",
			" apiserver-1 sees ADDED /registry/deployments/default/web",
			" deployment reconciles default/web",
			"  deployment-controller create replicasets default/web-1",
			"kill etcd-1",
			"etcd-2 leads etcd in term 3",
			"   replicaset reconciles default/web-1",
			"    replicaset-controller create pods default/web-1-a",
			" woken, with nothing to write: garbage-collector")
	}
	chain, _ := n.Follow("pods/web-1-a")
	expect(t, chain.Causes, "admin create deployments default/web", "deployment reconciles default/web",
		"deployment-controller create replicasets default/web-1", "replicaset reconciles default/web-1")

	for write, want := range map[string]string{"99": "no write at revision 99", "0": "no write at revision 0", "web": "want a revision", "pods/web": "no write to"} {
		if _, err := n.Follow(write); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("following %s fails with %v, want %q", write, err, want)
		}
	}
}

func TestAChainEndsThoughItsLinksLoopOrFanOut(t *testing.T) {
	n := newNarrator()
	for revision := 1; revision <= maxChain+50; revision++ {
		n.write("admin", "pods", "a", revision, 7)
	}
	n.tell(reconcile, "controller", "replicaset", "cause", 1, "reconcile", 7)
	if chain, err := n.Follow("1"); err != nil || len(chain.Effects) != maxChain || chain.Omitted != 51 {
		t.Errorf("the chain has %d lines and omits %d (%v), want %d and 51", len(chain.Effects), chain.Omitted, err, maxChain)
	}
}

func TestTheRoutineIsHiddenUnlessAskedFor(t *testing.T) {
	n := newNarrator()
	n.renew(5)
	n.tell(request, "user", "admin", "verb", "list", "resource", "nodes", "code", 200)
	n.tell(request, "user", "admin", "verb", "get", "resource", "pods", "subresource", "log", "namespace", "shop", "name", "a", "code", 503)
	n.tell("something else")
	expect(t, n.List(Query{}).Lines, "admin get pods/log shop/a: 503 Service Unavailable")
	if all := n.List(Query{Routine: true}).Lines; len(all) != 5 {
		t.Errorf("with the routine there are %d lines, want 5", len(all))
	}
	expect(t, deployment().List(Query{Brief: true, Match: "WEB-1-"}).Lines,
		"kill etcd-1", "etcd-2 leads etcd in term 3", "replicaset-controller create pods default/web-1-a", "start etcd-1")
}

func TestAFilterFindsARevisionAndIgnoresSpaces(t *testing.T) {
	for _, match := range []string{"13", "rev 13", " REV  13 ", "unrelated "} {
		expect(t, deployment().List(Query{Brief: true, Match: match}).Lines,
			"admin create configmaps default/unrelated", "kill etcd-1", "etcd-2 leads etcd in term 3", "start etcd-1")
	}
}

func TestAFaultStandsBeforeWhatItCausedWhileItWasCarriedOut(t *testing.T) {
	n := newNarrator()
	n.tell(election, "lease", "etcd", "holder", "etcd-2", "term", uint64(3))
	n.tell(fault, "action", "add", "target", "etcd-4", "took", time.Second)
	expect(t, n.List(Query{Turns: true}).Lines, "add etcd-4", "etcd-2 leads etcd in term 3")
	expect(t, n.Figures(chartedSeconds).Turns, "etcd-2 leads etcd in term 3", "add etcd-4")
}

func TestAnExtractQuotesNoError(t *testing.T) {
	n := deployment()
	n.tell(reconcile, "controller", "deployment", "key", "default/web", "cause", 10, "reconcile", 9, "error", `"hunter2" is invalid`)
	if text := fmt.Sprint(n.Extract()); strings.Contains(text, "hunter2") || !strings.Contains(text, "deployment reconciles default/web: failed") {
		t.Errorf("the extract is %s", text)
	}
	if chain, _ := n.Follow("10"); !strings.Contains(fmt.Sprint(chain), "hunter2") {
		t.Error("the timeline itself has lost the error")
	}
}

func TestAWriteThatNoRequestClaimsIsStillShown(t *testing.T) {
	n := newNarrator()
	for _, revision := range []int{6, 5} {
		n.write("admin", "pods", fmt.Sprint(revision), revision, 0)
		n.tell(event, "server", "apiserver-1", "key", "/registry/pods/default/a", "revision", revision, "type", "ADDED")
	}
	n.tell(event, "server", "apiserver-1", "key", "/registry/pods/default/a", "revision", 7, "type", "DELETED")
	expect(t, n.List(Query{Brief: true}).Lines,
		"admin create pods default/5", "admin create pods default/6", "apiserver-1 sees DELETED /registry/pods/default/a")
	if chain, err := n.Follow("7"); err != nil || !strings.Contains(chain.Note, "No request") {
		t.Errorf("its chain has the note %q (%v)", chain.Note, err)
	}
}

func TestPagesJoinUp(t *testing.T) {
	n := deployment()
	seen, whole := map[int64]int{}, n.List(Query{Routine: true})
	for q := (Query{Routine: true, Limit: 3}); ; {
		page := n.List(q)
		for _, l := range page.Lines {
			seen[l.Number]++
		}
		if q.Before = page.Earlier; q.Before == 0 {
			break
		}
	}
	for _, l := range whole.Lines {
		if seen[l.Number] != 1 {
			t.Errorf("%q is on %d pages", l.Text, seen[l.Number])
		}
	}
	n.write("admin", "pods", "new", 20, 0)
	expect(t, n.List(Query{After: whole.Latest}).Lines, "admin create pods default/new")
}

func TestTheHistoryIsBoundedAndKeepsWhatMatters(t *testing.T) {
	n := deployment()
	for revision := range keptChanges {
		n.renew(100 + revision)
	}
	if _, err := n.Follow("10"); err != nil || n.List(Query{After: 1}).Missed {
		t.Errorf("renewals have pushed out a write: %v", err)
	}
	for revision := range keptChanges {
		n.write("admin", "pods", "a", 100_000+revision, 0)
	}
	page := n.List(Query{Routine: true, After: 1})
	if want := keptChanges + keptRoutine + 3; len(page.Lines) != want || !page.Missed || page.Lines[0].Text != "kill etcd-1" {
		t.Errorf("there are %d lines from %q on (missed: %v), want %d from the first fault on", len(page.Lines), page.Lines[0].Text, page.Missed, want)
	}
}

func TestAClientsTextStaysShortAndOnOneLine(t *testing.T) {
	n := newNarrator()
	n.write("eve\n\x1b[2J", "pods", strings.Repeat("é", 100_000), 1, 0)
	if text := n.List(Query{}).Lines[0].String(); len(text) > 2*maxText || !strings.Contains(text, `eve\n\x1b[2J create`) {
		t.Errorf("the line is %q", text)
	}
}

func TestFiguresSumUpEachSecond(t *testing.T) {
	n := newNarrator()
	for i, ms := range []time.Duration{1, 10, 10, 10, 400} {
		n.tell(request, "verb", "create", "code", 201, "revision", i+1, "took", ms*time.Millisecond)
	}
	n.tell(request, "verb", "create", "code", 409)
	n.tell(request, "verb", "get", "code", 404)
	n.tell(request, "verb", "get", "code", 503)
	n.tell(fault, "action", "kill", "target", "etcd-1")
	figures := n.Figures(chartedSeconds)
	expect(t, figures.Turns, "kill etcd-1")
	got := figures.Seconds[n.now.Unix()-figures.Seconds[0].Unix]
	if want := (Second{Unix: n.now.Unix(), Writes: 5, Failed: 1, Refused: 1, Median: got.Median, Slowest: 400}); got != want || math.Abs(got.Median-11.25) > 1.25 {
		t.Errorf("the second is %+v, want %+v with a median from 10 to 12.5", got, want)
	}
}

// BenchmarkRequest is what the timeline adds to a write, the API server's call included.
func BenchmarkRequest(b *testing.B) {
	logger, name := slog.New(New()), fmt.Sprint("web-", b.N)
	b.ReportAllocs()
	for revision := int64(1); b.Loop(); revision++ {
		logger.Debug("request", "server", "apiserver-1", "user", "admin", "verb", "create", "group", "apps", "resource", "deployments",
			"subresource", "", "namespace", "default", "name", name, "code", 201, "revision", revision, "took", time.Millisecond,
			"cause", int64(0), "reconcile", int64(0))
	}
}
