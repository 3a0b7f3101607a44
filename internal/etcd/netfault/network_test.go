package netfault

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

var there, back = Route{"a", "b"}, Route{"b", "a"}

func newNetwork() *Network {
	return &Network{Paused: func(host string) bool { return host == "paused" }}
}

func (n *Network) set(route Route, state Condition) {
	n.Alter([]Route{route}, func(c *Condition) { *c = state })
}

func TestACutStopsOneDirection(t *testing.T) {
	n := newNetwork()
	n.set(there, Condition{Cut: true})
	for route, want := range map[Route]bool{there: false, back: true, {"a", "paused"}: false, {"paused", "a"}: false} {
		if got := n.Deliver(t.Context(), route); got != want {
			t.Errorf("%v: delivered is %t", route, got)
		}
	}
	if n.set(there, Condition{}); len(n.Faults()) > 0 {
		t.Errorf("a healed network has the faults %v", n.Faults())
	}
}

func TestACutCatchesAMessageOnItsWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork()
		n.set(there, Condition{Delay: time.Second})
		time.AfterFunc(1500*time.Millisecond, func() { n.set(there, Condition{Cut: true}) })
		if first, second := n.Deliver(t.Context(), there), n.Deliver(t.Context(), there); !first || second {
			t.Errorf("delivered: the first %t, the second %t", first, second)
		}
	})
}

// arrivals is a response that hands over what is written to it.
type arrivals struct {
	http.ResponseWriter
	data chan string
}

func (a arrivals) Write(data []byte) (int, error) {
	a.data <- string(data)
	return len(data), nil
}

func TestAStreamIsLateAndInOrderUntilItsRouteChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, received := newNetwork(), arrivals{httptest.NewRecorder(), make(chan string, 3)}
		n.set(there, Condition{Delay: time.Second})
		n.Stream(t.Context(), there, received, func(w http.ResponseWriter) {
			began := time.Now()
			_, _ = io.WriteString(w, "1")
			_, _ = io.WriteString(w, "2")
			if got := <-received.data + <-received.data; got != "12" || time.Since(began) != time.Second {
				t.Errorf("got %q after %v", got, time.Since(began))
			}
			n.set(there, Condition{})
			if _, err := io.WriteString(w, "3"); err == nil {
				t.Error("the stream outlived its route's condition")
			}
		})
	})
}
