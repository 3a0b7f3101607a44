package dashboard_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/dashboard"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/raftlab"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestAPresenterPacesChaosAndSavesIt(t *testing.T) {
	config := sim.Config{Nodes: sim.None, Controllers: []string{}, ElectionTimeout: 300 * time.Millisecond}
	p := open(t, config, "")
	simtest.Apply(t, p.Cluster, `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2}}`)
	steps, err := chaos.ReadSchedule(save(t, "schedule.txt", "member kill etcd-2\nsleep 1h\n"))
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		run := chaos.Config{Schedule: steps, Clients: 2, Rate: 40, Dir: t.TempDir(), Progress: io.Discard, Stage: p.Dashboard.NewStage()}
		if _, err := chaos.Run(t.Context(), p.Cluster, config, run); err != nil {
			t.Error(err)
		}
	})
	p.see(".caption", "No fault falls until you press Start")
	await(p, `Number(document.querySelector(".stage [title^=looked] b")?.textContent) > 0`, true)
	p.click("Start the faults")
	p.see(".caption", "Next: Crash etcd-2")
	p.see(".statement", "2 of 3 members in touch")
	p.click("Pause the faults")
	p.see(".caption", "Paused.")
	p.count(".strike", 1)
	p.click("Finish")
	p.see(".caption.good", "and lost none.")

	file, err := p.Dashboard.Replay(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{"hunter2", "aHVudGVyMg", p.Server.Client().Token} {
		if strings.Contains(file, secret) {
			t.Errorf("the saved run has %q", secret)
		}
	}
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	p.do(chromedp.Navigate("file://" + save(t, "run.html", file)))
	p.see(".statement", "3 of 3 members in touch")
	// In one step, or a short replay could end before it was paused.
	play, pause := labelled("Play the replay"), labelled("Pause the replay")
	await(p, fmt.Sprintf(`(%[1]s.click(), %[2]s.click(), %[1]s !== undefined)`, play, pause), true)
	p.press("Play the replay", kb.Enter)
	p.see(".caption.good", "and lost none.")
	// The fault may have lasted one frame, which a look at the running replay would miss.
	simtest.WaitFor(t, true, func(context.Context) (bool, error) {
		p.typeIn(".player input", kb.ArrowLeft)
		return chromedp.Run(p.ctx, chromedp.Evaluate[bool](`document.querySelector(".statement").textContent.includes("2 of 3 members in touch")`))
	})
	p.typeIn(".player input", kb.End)
	p.click("Timeline")
	p.see(".history .fault", "kill etcd-")
}

func save(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestThePageAsksBeforeItDisturbsALesson(t *testing.T) {
	p := newPage(t)
	typed, keyboard := io.Pipe()
	hosts := make(chan *host.Host, 1)
	runner := lesson.Runner{Step: true, In: typed, Out: io.Discard, Host: func(ctx context.Context, options host.Options) (*host.Host, error) {
		options.Findable = false
		started, err := host.Start(ctx, options)
		hosts <- started
		return started, err
	}}
	path := save(t, "lesson.md", "---\ntitle: Brief\nnodes: 0\ncontrollers: none\n---\nSay hello.\n\n```console\n$ echo hello\n```\n")
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { runner.RunAll(t.Context(), []string{path}, 1) })
	p.Host = <-hosts
	p.do(chromedp.Navigate(p.Server.PageURL()))
	p.see(".lesson", "A lesson is in charge: step 1 of 1Say hello.$ echo hello")
	p.click("Isolate etcd-1")
	p.click("Leave it")
	p.click("Kill etcd-2")
	p.click("Do it anyway")
	p.count(".peer.stopped", 1)
	p.count(".wire.cut", 0)

	fmt.Fprint(keyboard, "\nexit\n")
	p.see(".statement.calm", "Ended")
	p.see(".lesson .good", "The lesson is complete")
}

func TestTheLabFollowsALessonThatHasNoCluster(t *testing.T) {
	p := newPage(t)
	var err error
	if p.Host, err = host.StartPage(); err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	p.Dashboard.Follow(dashboard.Lesson{Title: "Elections", Step: 1, Steps: 2})
	p.do(chromedp.Navigate(p.Server.PageURL()))
	p.see(".bench h2", "this lesson has no cluster")
	lab := ask[raftlab.State](t, p.Host, "dashboard/lab", words{"script": []string{"start 5 0", "timeout n4"}, "command": "tick 6"})
	ask[any](t, p.Host, "dashboard/lab/follow", lab)
	p.see(".peer.leader", "n4")
	p.click("Crash n4")
	p.count(".peer.leader", 0)
	p.click("Follow the lesson")
	p.see(".peer.leader", "n4")
}
