package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// MaxCount is how many machines a Fleet may have.
const MaxCount = 1000

// Config describes a Fleet.
type Config struct {
	// Client is the credential that the machines share.
	Client *rest.Config
	// Count is the number of machines, which are called node-1, node-2 and so on.
	Count int
	// Heartbeat is how often a machine renews its Lease: every second by default.
	Heartbeat time.Duration
	// Logger is told of each reconcile, at Debug level.
	Logger *slog.Logger
}

// Fleet is all the machines of one cluster.
type Fleet struct {
	config   Config
	machines []*machine
	byName   map[string]*machine

	group              *loop.Group
	kubelet, heartbeat *loop.Controller
	nodes              loop.Informer[*corev1.Node]
	pods               loop.Informer[*corev1.Pod]
	services           loop.Informer[*corev1.Service]
	podsOn             func(node string) []*corev1.Pod
	slicesOf           func(service string) []*discoveryv1.EndpointSlice

	mu        sync.Mutex
	sandboxes map[loop.Key]*sandbox
	turns     map[loop.Key]int // for each Service, how many requests it has been sent
	absent    map[string]bool  // the machines that have yet to register for the first time
	present   chan struct{}
}

// New returns a Fleet whose machines are on. It must be run.
func New(config Config) (*Fleet, error) {
	if config.Count < 0 || config.Count > MaxCount {
		return nil, fmt.Errorf("cannot simulate %d nodes: the number must be from 0 to %d", config.Count, MaxCount)
	}
	if config.Heartbeat < 0 {
		return nil, fmt.Errorf("a node's heartbeat cannot be %v", config.Heartbeat)
	}
	config.Heartbeat = cmp.Or(config.Heartbeat, time.Second)
	group, err := loop.NewGroup("kubelet", "", func(string) *rest.Config { return config.Client }, config.Logger)
	if err != nil {
		return nil, err
	}
	f := &Fleet{
		config:    config,
		byName:    map[string]*machine{},
		group:     group,
		sandboxes: map[loop.Key]*sandbox{},
		turns:     map[loop.Key]int{},
		absent:    map[string]bool{},
		present:   make(chan struct{}),
	}
	for i := range config.Count {
		m := newMachine(i + 1)
		f.machines = append(f.machines, m)
		f.byName[m.name], f.absent[m.name] = m, true
	}
	if config.Count == 0 {
		close(f.present)
		return f, nil
	}
	group.Add("heartbeat", "", f.setUpHeartbeat)
	group.Add("kubelet", "", f.setUpKubelet)
	return f, nil
}

// Run keeps the machines in touch with the API until ctx ends.
func (f *Fleet) Run(ctx context.Context) error { return f.group.Run(ctx) }

// Registered is closed once every machine has a Node that is ready for Pods.
func (f *Fleet) Registered() <-chan struct{} { return f.present }

func (f *Fleet) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}
