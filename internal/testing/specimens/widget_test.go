package specimens

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/dynamic"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// Widget is the resource of every specimen.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec struct {
		Size int32 `json:"size"`
	} `json:"spec"`
	Status widgetStatus `json:"status,omitzero"`
}

type widgetStatus struct {
	Phase   string `json:"phase,omitempty"`
	Config  string `json:"config,omitempty"`
	ID      string `json:"id,omitempty"`
	Size    int32  `json:"size,omitempty"`
	Checked string `json:"checked,omitempty"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Widget `json:"items"`
}

func (w *Widget) DeepCopyObject() runtime.Object {
	copied := *w
	w.DeepCopyInto(&copied.ObjectMeta)
	return &copied
}

func (l *WidgetList) DeepCopyObject() runtime.Object {
	copied := &WidgetList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for _, item := range l.Items {
		copied.Items = append(copied.Items, *item.DeepCopyObject().(*Widget))
	}
	return copied
}

var (
	version = schema.GroupVersion{Group: "example.com", Version: "v1"}
	scheme  = newScheme()
)

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(s))
	s.AddKnownTypes(version, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(s, version)
	return s
}

// gone is the size that stands for a deletion.
const gone = -1

// sizes returns a step for each size of one Widget.
func sizes(all ...int) (steps []simtest.Step) {
	for _, size := range all {
		steps = append(steps, func(ctx context.Context, cluster *sim.Cluster) error {
			if size == gone {
				widgets := dynamic.NewForConfigOrDie(cluster.RESTConfig()).Resource(version.WithResource("widgets"))
				return widgets.Namespace("default").Delete(ctx, "db", metav1.DeleteOptions{})
			}
			_, err := cluster.Apply(ctx, fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: db}, spec: {size: %d}}", size))
			return err
		})
	}
	return steps
}
