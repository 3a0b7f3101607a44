package explain

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/kubectl/pkg/cmd/apply"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"

	"github.com/minikubeapi/minikube-api/internal/manifest"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

var seeds = flag.Uint64("seeds", 6, "how many histories to try of each kind")

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, default: 9}
              steps: {type: array, items: {type: integer}}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              limits: {type: object, additionalProperties: {type: integer}, x-kubernetes-map-type: atomic}
              parts:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}, count: {type: integer}}}`

// In these, each line that starts with ? is there or not, and each # is 1 or 2.
var templates = map[string]string{
	"configmap": `apiVersion: v1
kind: ConfigMap
metadata:
  name: NAME
? labels: {tier: t#, l#: x}
? finalizers: [example.com/f#]
data:
  always: there
? a: v#
? b.conf: v#`,
	"deployment": `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
? replicas: #
? minReadySeconds: #
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
?     nodeSelector: {k#: v#}
      containers:
?     - {name: side#, image: "side:#"}
      - name: web
        image: "web:#"
?       args: [a#, b#]
?       env: [{name: E#, value: v#}]
?       ports: [{containerPort: 8#}]
?       resources: {limits: {cpu: #000m}}
?       readinessProbe: {tcpSocket: {port: 8#}}`,
	"widget": `apiVersion: example.com/v1
kind: Widget
metadata: {name: NAME}
spec:
  steps: [#, #]
? size: #
? tags: [a#, b#]
? limits: {k#: #}
? parts: [{name: p#, count: #}, {name: q}]`,
}

func draw(random *rand.Rand, template, name string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.Replace(template, "NAME", name, 1)) {
		if line[0] == '?' && random.IntN(2) == 0 {
			continue
		}
		for strings.Contains(line, "#") {
			line = strings.Replace(line, "#", fmt.Sprint(1+random.IntN(2)), 1)
		}
		text.WriteString(strings.Replace(line, "?", " ", 1))
	}
	return text.String()
}

func newCluster(t *testing.T) *clustertest.Cluster {
	return clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{}})
}

// newKubectl returns the real kubectl apply, aimed at the cluster.
func newKubectl(t *testing.T, c *clustertest.Cluster) func(text string, args ...string) error {
	dir := t.TempDir()
	kubeconfig, err := c.Kubeconfig()
	c.Must(err)
	config := genericclioptions.NewConfigFlags(true).WithDiscoveryQPS(-1)
	config.KubeConfig, config.CacheDir = new(filepath.Join(dir, "kubeconfig")), &dir
	c.Must(os.WriteFile(*config.KubeConfig, kubeconfig, 0o600))
	factory := cmdutil.NewFactory(config)
	return func(text string, args ...string) error {
		file := filepath.Join(dir, "file.yaml")
		c.Must(os.WriteFile(file, []byte(text), 0o600))
		command, flags := &cobra.Command{}, apply.NewApplyFlags(genericiooptions.NewTestIOStreamsDiscard())
		flags.AddFlags(command)
		c.Must(command.ParseFlags(append(args, "--validate=false", "-f", file)))
		options, err := flags.ToOptions(factory, command, "kubectl", nil)
		c.Must(err)
		return options.Run()
	}
}

// TestMergeAgreesWithKubectl has several writers take turns at an object, with merge asked before each apply.
func TestMergeAgreesWithKubectl(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.Create(widgetCRD)
	kubectl := newKubectl(t, c)
	client, err := manifest.NewClient(c.RESTConfig())
	c.Must(err)
	ways := []Options{{}, {}, {ServerSide: true, Manager: "kubectl"}, {ServerSide: true, Manager: "ada"}, {ServerSide: true, Manager: "bob"}}

	for _, kind := range slices.Sorted(maps.Keys(templates)) {
		conflicts := 0
		for seed := range *seeds {
			random, name := rand.New(rand.NewPCG(seed, 0)), fmt.Sprint("seed-", seed)
			for step := range 6 {
				text, options := draw(random, templates[kind], name), ways[random.IntN(len(ways))]
				fail := func(format string, values ...any) {
					t.Helper()
					t.Fatalf("%s %s, step %d, %+v: %s\n%s", kind, name, step, options, fmt.Sprintf(format, values...), text)
				}
				documents, err := manifest.Parse(kind, []byte(text))
				c.Must(err)
				resource, err := client.Locate(t.Context(), documents[0].Object.DeepCopy())
				c.Must(err)
				get := func() *unstructured.Unstructured {
					found, _ := resource.Get(t.Context(), name, metav1.GetOptions{})
					return found
				}
				if step > 0 && random.IntN(3) == 0 {
					patch := fmt.Appendf(nil, `{"metadata":{"labels":{"tier":"edited-%d"}}}`, step)
					_, err := resource.Patch(t.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "editor"})
					c.Must(err)
				}

				before := get()
				plans, err := Explain(t.Context(), c.RESTConfig(), documents, options)
				if apierrors.IsInvalid(err) { // as when one writer takes away the image of another's container
					if refusal := kubectl(text, flagsOf(options, true)...); !apierrors.IsInvalid(refusal) {
						fail("merge said %v, and apply: %v", err, refusal)
					}
					continue
				} else if err != nil {
					fail("%v", err)
				}
				if diff := cmp.Diff(before, get()); diff != "" {
					fail("merge changed the object: %s", diff)
				}
				plan := plans[0]
				if err = kubectl(text, flagsOf(options, false)...); (err != nil) != (plan.Conflicts > 0) {
					fail("merge found %d conflicts, and apply said: %v", plan.Conflicts, err)
				}
				if err != nil {
					conflicts++
					if problem := compareConflicts(plan, err.Error()); problem != "" {
						fail("%s", problem)
					}
					c.Must(kubectl(text, flagsOf(options, true)...))
				}
				if diff := cmp.Diff(substance(get()), substance(plan.result)); diff != "" {
					fail("-apply +merge: %s", diff)
				}
				if problem := compareRows(plan, get()); problem != "" {
					fail("%s", problem)
				}
			}
		}
		if conflicts == 0 {
			t.Errorf("no %s had a conflict, so that part went untested", kind)
		}
	}
}

func flagsOf(options Options, force bool) []string {
	if !options.ServerSide {
		return nil
	}
	return []string{"--server-side", "--field-manager=" + options.Manager, fmt.Sprint("--force-conflicts=", force)}
}

func compareConflicts(plan Plan, refusal string) string {
	marked := 0
	for _, f := range plan.Fields {
		if f.Conflict {
			if marked++; !strings.Contains(refusal, f.Path+"\n") || len(f.Owners) == 0 {
				return fmt.Sprintf("%s of %q is not among: %s", f.Path, f.Owners, refusal)
			}
		}
	}
	if marked != plan.Conflicts {
		return fmt.Sprintf("%d rows are marked for: %s", marked, refusal)
	}
	return ""
}

// compareRows checks that the RESULT column has each value of the object, as often as the object does.
func compareRows(plan Plan, object *unstructured.Unstructured) string {
	counts := map[any]int{}
	var tally func(value any, by int)
	tally = func(value any, by int) {
		switch value := value.(type) {
		case map[string]any:
			for _, child := range value {
				tally(child, by)
			}
		case []any:
			for _, item := range value {
				tally(item, by)
			}
		case nil:
		default:
			if counts[value] += by; counts[value] == 0 {
				delete(counts, value)
			}
		}
	}
	count := func(text []byte, by int) {
		var value any
		_ = json.Unmarshal(text, &value)
		tally(value, by)
	}
	count(encode(substance(object)), 1)
	for _, f := range plan.Fields {
		count(f.Result, -1)
	}
	if len(counts) > 0 {
		return fmt.Sprint("the object has these values more often than the rows: ", counts)
	}
	return ""
}

func substance(object *unstructured.Unstructured) []any {
	return []any{object.GetLabels(), object.GetFinalizers(), object.Object["spec"], object.Object["data"]}
}
