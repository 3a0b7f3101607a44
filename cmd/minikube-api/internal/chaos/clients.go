package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// ours tells the clients' ConfigMaps from the one that a controller puts in every namespace.
const ours = "chaos"

// The clients fight over a few objects at a time. The search for an order grows with an object's operations, and
// doubles with each unknown outcome, so an object that has seen enough of either makes way for a new one.
const (
	contested   = 3
	maxWear     = 200
	unknownWear = 25
)

type targets struct {
	mu    sync.Mutex
	slots [contested + 1]struct{ generation, wear int } // the last is the pulse's
}

// use returns the name of the object in a slot, and wears it.
func (t *targets) use(slot, wear int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &t.slots[slot]
	if s.wear += wear; s.wear > maxWear {
		s.generation, s.wear = s.generation+1, 0
	}
	return fmt.Sprintf("%c%d", 'a'+slot, s.generation)
}

// A client sends one request at a time, and never repeats one.
type client struct {
	*run
	id             int
	writer, reader corev1client.ConfigMapInterface
	readVersion    string // the resourceVersion that it reads at
	seen           map[string]version
}

var verbs = []string{get, get, get, list, create, create, update, update, patch, remove}

func (c *client) work(ctx context.Context) {
	random := rand.New(rand.NewPCG(c.Seed, uint64(c.id)+1))
	pace := float64(time.Second) * float64(c.Clients) / float64(c.Rate)
	for n := 1; sleep(ctx, time.Duration(2*pace*random.Float64())); n++ {
		slot := random.IntN(contested)
		op := operation{client: c.id, verb: verbs[random.IntN(len(verbs))], key: c.targets.use(slot, 1)}
		if op.verb == update && c.seen[op.key].value == "" {
			op.verb = get
		}
		if random.IntN(10) == 0 { // Nobody touches this one again, so it must be there at the end.
			op.verb, op.key = create, fmt.Sprint(keptPrefix, c.id, "-", n)
		}
		if op.puts() {
			op.value = fmt.Sprintf("v%d.%d", c.id, n)
		}
		if c.perform(op).outcome == unknown {
			c.targets.use(slot, unknownWear)
			sleep(ctx, c.election/10)
		}
	}
}

// pulse writes at a steady beat to an object of its own, so that a gap between acknowledgements is the cluster's
// doing, and not the luck of the other clients.
func (c *client) pulse(ctx context.Context) {
	verb := create
	for n := 1; sleep(ctx, 2*time.Second/time.Duration(c.Rate)); n++ {
		op := c.perform(operation{client: c.id, verb: verb, key: c.targets.use(contested, 1), value: fmt.Sprintf("v%d.%d", c.id, n)})
		switch verb = patch; op.outcome {
		case notFound:
			verb = create
		case unknown:
			c.targets.use(contested, unknownWear)
		}
	}
}

// perform sends a request and records it. The end of the run does not cut it short.
func (c *client) perform(op operation) operation {
	ctx, cancel := context.WithTimeout(context.Background(), c.timeout())
	defer cancel()
	if op.verb == update {
		op.expect = c.seen[op.key].value
	}
	op.sent, op.outcome = c.now(), unknown
	c.record(func(*history) { c.inFlight[c.id] = op })
	object, err := c.send(ctx, op)
	op.answered, op.outcome = c.now(), outcomeOf(err)
	if op.outcome == done && op.verb != remove {
		got := versionOf(object)
		if op.revision, c.seen[op.key] = got.revision, got; op.reads() {
			op.value = got.value
		}
	}
	if op.puts() && op.outcome == done {
		c.note(op)
	}
	c.record(func(h *history) {
		delete(c.inFlight, c.id)
		if h.operations = append(h.operations, op); op.puts() && op.outcome == done {
			c.acknowledged = append(c.acknowledged, op)
		}
		if err != nil && strings.Contains(err.Error(), "panic") {
			h.mishaps = append(h.mishaps, fmt.Sprintf("%v: %v", op, err))
		}
	})
	return op
}

func (c *client) send(ctx context.Context, op operation) (*corev1.ConfigMap, error) {
	object := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: op.key, Labels: map[string]string{ours: ""}},
		Data:       map[string]string{"value": op.value},
	}
	switch op.verb {
	case create:
		return c.writer.Create(ctx, object, metav1.CreateOptions{})
	case update:
		object.ResourceVersion = strconv.FormatInt(c.seen[op.key].revision, 10)
		return c.writer.Update(ctx, object, metav1.UpdateOptions{})
	case patch:
		return c.writer.Patch(ctx, op.key, types.MergePatchType, fmt.Appendf(nil, `{"data":{"value":%q}}`, op.value), metav1.PatchOptions{})
	case remove:
		return nil, c.writer.Delete(ctx, op.key, metav1.DeleteOptions{})
	case get:
		return c.reader.Get(ctx, op.key, metav1.GetOptions{ResourceVersion: c.readVersion})
	}
	found, err := c.reader.List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + op.key, ResourceVersion: c.readVersion})
	if err != nil {
		return nil, err
	}
	if len(found.Items) == 0 {
		return nil, apierrors.NewNotFound(corev1.Resource("configmaps"), op.key)
	}
	return &found.Items[0], nil
}

// outcomeOf takes the server at its word that a 503 or a 429 changed nothing, and so puts that to the test too.
func outcomeOf(err error) outcome {
	switch {
	case err == nil:
		return done
	case apierrors.IsNotFound(err):
		return notFound
	case apierrors.IsAlreadyExists(err):
		return exists
	case apierrors.IsConflict(err):
		return conflict
	case apierrors.IsServiceUnavailable(err), apierrors.IsTooManyRequests(err):
		return refused
	}
	return unknown
}

func versionOf(object *corev1.ConfigMap) version {
	return version{object.Data["value"], revisionOf(object.ResourceVersion)}
}

func revisionOf(resourceVersion string) int64 {
	revision, _ := strconv.ParseInt(resourceVersion, 10, 64) // Zero fails every check.
	return revision
}

func listAll(ctx context.Context, objects corev1client.ConfigMapInterface) (snapshot, error) {
	found, err := objects.List(ctx, metav1.ListOptions{LabelSelector: ours})
	if err != nil {
		return snapshot{}, err
	}
	all := snapshot{map[string]version{}, revisionOf(found.ResourceVersion)}
	for i := range found.Items {
		all.objects[found.Items[i].Name] = versionOf(&found.Items[i])
	}
	return all, nil
}
