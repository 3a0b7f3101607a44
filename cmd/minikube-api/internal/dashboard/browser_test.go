package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// The tests share one browser, which takes longer to start than they take to run.
var (
	stopBrowser = func() {}
	browser     = sync.OnceValues(func() (context.Context, error) {
		program, err := exec.LookPath("chromium")
		if err != nil {
			return nil, err
		}
		ctx, _ := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(chromedp.ExecPath(program), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(2*time.Minute)))
		stopBrowser = func() { _ = chromedp.Cancel(ctx) }
		return ctx, chromedp.Do(ctx)
	})
)

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func start(t *testing.T, config sim.Config) *host.Host {
	t.Helper()
	host, err := host.Start(t.Context(), host.Options{Config: config})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return host
}

// A page is a tab of the browser, on a cluster of its own. Its methods fail the test if they fail.
type page struct {
	*host.Host
	t   *testing.T
	ctx context.Context
}

func open(t *testing.T, config sim.Config, fragment string) *page {
	t.Helper()
	p := newPage(t)
	p.Host = start(t, config)
	p.do(chromedp.Navigate(p.Server.PageURL() + fragment))
	return p
}

// newPage returns an empty tab.
func newPage(t *testing.T) *page {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("this test needs a browser, and there is no chromium on PATH")
	}
	shared, err := browser()
	if err != nil {
		t.Fatal(err)
	}
	p := &page{t: t}
	tab, closeTab := chromedp.NewContext(shared)
	ctx, cancel := context.WithTimeout(tab, 2*time.Minute)
	p.ctx = ctx
	p.do(chromedp.EmulateViewport(1440, 800))

	var listening sync.WaitGroup
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			// A refusal, or the program's end, is logged as a failed load, and the page shows it.
			if err == nil && !strings.Contains(message.Text, "status of 422") && !strings.Contains(message.Text, "net::ERR_") {
				t.Errorf("the browser's console says: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() { closeTab(); cancel(); listening.Wait() })
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// await waits for an expression to have a value.
func await[T any](p *page, expression string, want T) {
	p.t.Helper()
	simtest.WaitFor(p.t, want, func(context.Context) (T, error) { return chromedp.Run(p.ctx, chromedp.Evaluate[T](expression)) })
}

// see waits for the text of what a selector matches to have a phrase.
func (p *page) see(selector, phrase string) {
	p.t.Helper()
	await(p, fmt.Sprintf(`((text) => text.includes(%[2]q) ? %[2]q : text)([...document.querySelectorAll(%[1]q)].map((e) => e.textContent).join("\n"))`,
		selector, phrase), phrase)
}

func (p *page) count(selector string, want int) {
	p.t.Helper()
	await(p, fmt.Sprintf(`document.querySelectorAll(%q).length`, selector), want)
}

// labelled is an expression for the usable control whose label or text has the phrase.
func labelled(phrase string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("a, button:not([aria-disabled]), summary, [role=checkbox]")]
		.find((e) => (e.getAttribute("aria-label") ?? e.textContent).includes(%q))`, phrase)
}

// click uses the mouse, on a control that nothing covers. A redraw can move the control after it has been aimed at,
// so a click that misses is kept from the page, and made again.
func (p *page) click(phrase string) {
	p.t.Helper()
	simtest.WaitFor(p.t, phrase, func(context.Context) (string, error) {
		at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64](`((find) => {
			if (!find()) return [];
			window.missed = true;
			addEventListener("click", (event) => {
				if (find()?.contains(event.target)) window.missed = false;
				else event.preventDefault(), event.stopPropagation();
			}, {capture: true, once: true});
			find().scrollIntoView({block: "nearest"});
			const box = find().getBoundingClientRect();
			return [box.x + box.width / 2, box.y + box.height / 2];
		})(() => `+labelled(phrase)+`)`))
		if len(at) == 0 {
			return "no such control", err
		}
		p.do(chromedp.MouseClickXY(at[0], at[1]))
		return chromedp.Run(p.ctx, chromedp.Evaluate[string](fmt.Sprintf(`window.missed ? "something covers it" : %q`, phrase)))
	})
}

// press uses the keyboard.
func (p *page) press(phrase, key string) {
	p.t.Helper()
	await(p, `((e) => (e?.focus(), e === document.activeElement))(`+labelled(phrase)+`)`, true)
	p.do(chromedp.KeyEvent(key))
}

func (p *page) typeIn(selector, text string) {
	p.t.Helper()
	p.count(selector, 1)
	p.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (p *page) reload() {
	p.t.Helper()
	await(p, `window.old = true`, true)
	await(p, `setTimeout(() => location.reload()) > 0`, true)
	await(p, `window.old === undefined`, true)
}

// fits fails if the page scrolls sideways, or if a name or a button is cut.
func (p *page) fits(width, height int64) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(width, height))
	await(p, `[...document.querySelectorAll("html, .card, .name, .entry, button")]
		.filter((e) => e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth + 1)
		.map((e) => e.className + ": " + e.textContent.slice(0, 40)).join("; ")`, "")
}
