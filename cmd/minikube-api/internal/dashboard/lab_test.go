package dashboard_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestTheLabStepsForwardAndBack(t *testing.T) {
	p := open(t, bare, "#tab=lab")
	p.click("Timeout n1")
	p.count(".tag.message", 2)
	for range 4 {
		p.click("Step")
	}
	p.see(".peer.leader", "n1")
	p.click("Back")
	p.see(".tick", "tick 3")
	p.see(".peer.candidate", "n1")
	p.click("Step")
	p.see(".command", "minikube-api raft --nodes 3 --seed 0 -e 'timeout n1; tick 4'")
	p.do(chromedp.SendKeys(chromedp.CSS(".toolbar input"), "crash n7"+kb.Enter))
	p.see(".command", `there is no node "n7"`)
	p.see(".peer.leader", "n1")
}

func TestTheLabTellsARefusalFromAVote(t *testing.T) {
	p := open(t, bare, "#tab=lab")
	p.click("Timeout n1")
	p.see(".flight", "PreVote. Before a node raises its term")
	p.click("Timeout n2")
	p.typeIn(".toolbar input", "tick 3"+kb.Enter)
	p.see(".tag.refused", "✕ no vote")
	p.see(".flight .refused", "it has voted for")
	p.see(".events", "n3 votes for n1 in term 1: it had not voted in term 1")
}

func TestTheLabDoesOnlyWhatItIsAsked(t *testing.T) {
	p := open(t, bare, "#tab=lab")
	p.click("Isolate n1")
	p.click("Isolate n2")
	p.count(".wire.cut", 3)
	p.click("Back")
	p.count(".wire.cut", 2)
	p.click("Step")
	p.see(".tick", "tick 1")
	p.count(".wire.cut", 2)

	p.click("Play")
	p.typeIn(".toolbar input", "crash n7"+kb.Enter)
	p.see(".refusal", `there is no node "n7"`)
	p.click("Play")
	p.see(".tick", "tick 3")
	p.see(".refusal", `there is no node "n7"`)
}

func TestTheLabShowsAWholeLogInAnyWindow(t *testing.T) {
	p := open(t, bare, "#tab=lab")
	p.click("Timeout n1")
	p.typeIn(".toolbar input", "tick 6"+kb.Enter)
	for i := range 12 {
		p.click(fmt.Sprint("Propose v", i+1))
	}
	p.see(".seat[aria-label=n1]", "v12")
	p.click("Earlier entries")
	p.see(".seat[aria-label=n1]", "v1t1")
	p.fits(420, 800)
}
