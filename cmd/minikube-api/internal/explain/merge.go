package explain

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/manifest"
)

// Options are the flags of the apply.
type Options struct {
	Namespace  string
	ServerSide bool
	Manager    string // kubectl's own if empty
}

// Plan is what applying one object would do.
type Plan struct {
	Object    string `json:"object"` // as in deployment.apps/web
	Namespace string `json:"namespace,omitempty"`
	Exists    bool   `json:"exists"`
	// Conflicts counts the fields over which the apply would be refused. The results are then those of forcing it.
	Conflicts int     `json:"conflicts"`
	Fields    []Field `json:"fields"`

	result *unstructured.Unstructured
}

// Field is one value in each version of the object. It is nil where a version lacks it.
type Field struct {
	Path        string          `json:"path"`
	LastApplied json.RawMessage `json:"lastApplied,omitempty"` // client-side only
	Owners      []string        `json:"owners,omitempty"`      // server-side only: those before the apply
	Live        json.RawMessage `json:"live,omitempty"`
	File        json.RawMessage `json:"file,omitempty"`
	Result      json.RawMessage `json:"result,omitempty"`
	Conflict    bool            `json:"conflict,omitempty"`
	Reason      string          `json:"reason"`
}

var dryRun = []string{metav1.DryRunAll}

// Explain returns a plan for each document. Anything but a conflict for which the server would refuse one is an error.
func Explain(ctx context.Context, config *rest.Config, documents []manifest.Document, options Options) ([]Plan, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	client, err := manifest.NewClient(config)
	if err != nil {
		return nil, err
	}
	plans := make([]Plan, len(documents))
	for i, document := range documents {
		if plans[i], err = explain(ctx, client, document.Object.DeepCopy(), options); err != nil {
			return nil, fmt.Errorf("%s (%s %s): %w", document.Place, document.Object.GetKind(), document.Object.GetName(), err)
		}
	}
	return plans, nil
}

// attempt is one object on its way through a dry run.
type attempt struct {
	resource   dynamic.ResourceInterface
	manager    string
	file, live *unstructured.Unstructured // live is empty if there is no such object yet
}

func (a attempt) exists() bool { return a.live.Object != nil }

func explain(ctx context.Context, client manifest.Client, file *unstructured.Unstructured, options Options) (plan Plan, err error) {
	file.SetNamespace(cmp.Or(file.GetNamespace(), options.Namespace))
	a := attempt{file: file, manager: options.Manager}
	if a.resource, err = client.Locate(ctx, file); err != nil {
		return plan, err
	}
	if named := file.GetNamespace(); named != "" && options.Namespace != "" && named != options.Namespace {
		return plan, fmt.Errorf("it names the namespace %q, and --namespace is %q", named, options.Namespace)
	}
	if a.live, err = a.resource.Get(ctx, file.GetName(), metav1.GetOptions{}); apierrors.IsNotFound(err) {
		a.live = &unstructured.Unstructured{}
	} else if err != nil {
		return plan, err
	}
	if options.ServerSide {
		plan, err = a.serverSide(ctx)
	} else {
		plan, err = a.clientSide(ctx)
	}
	plan.Object = strings.ToLower(file.GroupVersionKind().GroupKind().String()) + "/" + file.GetName()
	plan.Namespace, plan.Exists = file.GetNamespace(), a.exists()
	return plan, err
}

// reasonInFile explains a field that the file has. Both sorts of apply set it, whatever it was.
func reasonInFile(f Field) string {
	switch {
	case string(f.File) == "null" && f.Result == nil:
		return "null in the file, so removed"
	case !same(f.File, f.Result):
		return "the server rewrites or ignores the file's value"
	case f.Live == nil:
		return "added by the file"
	case same(f.Live, f.File):
		return "already as in the file"
	default:
		return "changed by the file"
	}
}

// reasonDropped explains a field that this writer set before, and now leaves out.
func reasonDropped(f Field) string {
	if f.Result == nil {
		return "dropped from the file, so removed"
	}
	return "dropped from the file, so left to the server"
}

// reasonChanged explains a change to a field that this writer has never mentioned.
func reasonChanged(f Field) string {
	if f.Result == nil {
		return "removed with what holds it"
	}
	return "set by the server"
}

func same(a, b json.RawMessage) bool { return string(a) == string(b) }
