package access

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
)

// maxWait is the longest that a request queues: a quarter of the minute that it has in all.
const maxWait = 15 * time.Second

// A refusal is why a request got no seat, in the words of the metric's label.
type refusal string

const (
	noSeat    refusal = "concurrency-limit"
	queueFull refusal = "queue-full"
	timedOut  refusal = "time-out"
)

// A flow is the requests that queue behind one another: those of one user, or one namespace, under one FlowSchema.
type flow struct{ schema, distinguisher string }

// A level is some seats, and a queue for each flow that is waiting for one. A seat that falls free goes
// to the flows in turn, so a client with one request waits behind one request of a flood, not all of them.
type level struct {
	name string

	mu sync.Mutex
	limits
	seated  int
	waiting int
	queues  []*queue // none is empty, and the first is served next
}

type limits struct {
	seats          int
	perFlow, total int // places to wait in; none if the level rejects at once
}

type queue struct {
	flow    flow
	tickets []chan struct{} // closed when the request has its seat
}

func limitsOf(config *flowcontrolv1.PriorityLevelConfiguration, seats int) limits {
	if config.Spec.Limited == nil {
		return limits{seats: math.MaxInt}
	}
	l := limits{seats: max(seats, 1)}
	// Kubernetes deals each flow a hand of the level's queues. One queue as long as the hand holds as much.
	if q := config.Spec.Limited.LimitResponse.Queuing; q != nil {
		l.perFlow, l.total = int(q.HandSize)*int(q.QueueLengthLimit), int(q.Queues)*int(q.QueueLengthLimit)
	}
	return l
}

func (l *level) configure(to limits) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limits = to
	l.dispatch()
}

// enter takes a seat, which the caller must leave, or says why not. The gauge counts the request while it waits.
func (l *level) enter(ctx context.Context, f flow, waiting prometheus.Gauge) refusal {
	ticket, refused := l.sitOrQueue(f)
	if ticket == nil {
		return refused
	}
	waiting.Inc()
	defer waiting.Dec()
	select {
	case <-ticket:
		return ""
	case <-ctx.Done():
	case <-time.After(maxWait):
	}
	if !l.withdraw(f, ticket) {
		return "" // The seat came at the last moment.
	}
	return timedOut
}

func (l *level) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seated--
	l.dispatch()
}

// sitOrQueue returns a ticket if the request must wait.
func (l *level) sitOrQueue(f flow) (chan struct{}, refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seated < l.seats {
		l.seated++
		return nil, ""
	}
	if l.total == 0 {
		return nil, noSeat
	}
	i := l.find(f)
	if l.waiting >= l.total || i >= 0 && len(l.queues[i].tickets) >= l.perFlow {
		return nil, queueFull
	}
	if i < 0 {
		i, l.queues = len(l.queues), append(l.queues, &queue{flow: f})
	}
	ticket := make(chan struct{})
	l.queues[i].tickets = append(l.queues[i].tickets, ticket)
	l.waiting++
	return ticket, ""
}

// withdraw takes a ticket out of its queue, and reports whether it was still there.
func (l *level) withdraw(f flow, ticket chan struct{}) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := l.find(f)
	if i < 0 || !slices.Contains(l.queues[i].tickets, ticket) {
		return false
	}
	q := l.queues[i]
	q.tickets = slices.DeleteFunc(q.tickets, func(t chan struct{}) bool { return t == ticket })
	if len(q.tickets) == 0 {
		l.queues = slices.Delete(l.queues, i, i+1)
	}
	l.waiting--
	return true
}

// dispatch fills the free seats. A flow that was served goes to the back. The caller holds the lock.
func (l *level) dispatch() {
	for l.seated < l.seats && len(l.queues) > 0 {
		q := l.queues[0]
		close(q.tickets[0])
		l.seated, l.waiting = l.seated+1, l.waiting-1
		l.queues, q.tickets = l.queues[1:], q.tickets[1:]
		if len(q.tickets) > 0 {
			l.queues = append(l.queues, q)
		}
	}
}

func (l *level) find(f flow) int {
	return slices.IndexFunc(l.queues, func(q *queue) bool { return q.flow == f })
}
