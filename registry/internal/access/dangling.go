package access

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Run keeps each FlowSchema's Dangling condition true to whether its priority level exists, until ctx
// ends. A schema without a level matches nothing, and the condition is the only sign of that.
func (g *Guard) Run(ctx context.Context) {
	schemas, levels := kinds.For[*flowcontrolv1.FlowSchema](), kinds.For[*flowcontrolv1.PriorityLevelConfiguration]()
	for {
		schemaChanged, levelChanged := g.store.Changed(schemas.Prefix), g.store.Changed(levels.Prefix)
		var again <-chan time.Time
		for _, schema := range decoded.SetOf[*flowcontrolv1.FlowSchema](g.store, schemas).List("") {
			schema = schema.DeepCopy()
			found := g.store.Cached(levels.Key("", schema.Spec.PriorityLevelConfiguration.Name)) != nil
			if markDangling(schema, !found) && g.rewrite(ctx, schemas, schema) != nil {
				again = time.After(time.Second)
			}
		}
		select {
		case <-schemaChanged:
		case <-levelChanged:
		case <-again:
		case <-ctx.Done():
			return
		}
	}
}

func (g *Guard) rewrite(ctx context.Context, kind *kinds.Kind, obj kinds.Object) error {
	revision, _ := strconv.ParseInt(obj.GetResourceVersion(), 10, 64) // The cache put it there.
	obj.SetResourceVersion("")
	value, err := kind.Codec.Store(ctx, obj)
	if err == nil {
		_, err = g.store.Commit(ctx, store.Op{Key: kind.Key("", obj.GetName()), Revision: revision, Value: value})
	}
	return err
}

// markDangling sets the condition, and reports whether that changed it.
func markDangling(schema *flowcontrolv1.FlowSchema, dangling bool) bool {
	type condition = flowcontrolv1.FlowSchemaCondition
	want := condition{Type: flowcontrolv1.FlowSchemaConditionDangling, Status: flowcontrolv1.ConditionFalse, Reason: "Found"}
	verb := "exists"
	if dangling {
		want.Status, want.Reason, verb = flowcontrolv1.ConditionTrue, "NotFound", "does not exist"
	}
	want.Message = fmt.Sprintf("the PriorityLevelConfiguration %q %s", schema.Spec.PriorityLevelConfiguration.Name, verb)
	if slices.ContainsFunc(schema.Status.Conditions, func(c condition) bool { return c.Type == want.Type && c.Message == want.Message }) {
		return false
	}
	want.LastTransitionTime = metav1.Now()
	schema.Status.Conditions = append(slices.DeleteFunc(schema.Status.Conditions, func(c condition) bool { return c.Type == want.Type }), want)
	return true
}
