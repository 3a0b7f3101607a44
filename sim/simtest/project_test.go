package simtest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

var onlyAPI = sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{}}

func TestAKubebuilderProjectLoadsAsItIs(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, onlyAPI)
	client := kubernetes.NewForConfigOrDie(cluster.RESTConfig())
	simtest.Apply(t, cluster, "{apiVersion: v1, kind: Namespace, metadata: {name: system, labels: {own: label}}}")
	simtest.Load(t, cluster, "testdata/config/crd", "testdata/config/rbac")
	if system, err := client.CoreV1().Namespaces().Get(t.Context(), "system", metav1.GetOptions{}); system.Labels["own"] != "label" {
		t.Errorf("the test's own Namespace became %v, %v", system, err)
	}

	simtest.LoadWebhooks(t, cluster, "testdata/config/webhook")
	loaded, err := client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(t.Context(), "gadgets", metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if hook := loaded.Webhooks[0]; *hook.TimeoutSeconds != 7 || !strings.HasSuffix(*hook.ClientConfig.URL, "/validate") {
		t.Errorf("the webhook is not patched and redirected: %v", hook)
	}
}

func TestABrokenKustomizationIsNamed(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("\ufeffresources:\r\n- absent.yaml \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	rehearse(t, func(t testing.TB) { simtest.Load(t, simtest.New(t, onlyAPI), dir) }, "the kustomization in "+dir, "absent.yaml")
}

func TestAnOperatorHasItsRoleAndNoMore(t *testing.T) {
	for path, account := range map[string]string{
		"rbac": "system/controller-manager", "default": "shop-system/shop-controller-manager", "rbac/role.yaml": "default/operator",
	} {
		t.Run(path, func(t *testing.T) {
			rehearse(t, func(t testing.TB) {
				client := kubernetes.NewForConfigOrDie(simtest.Operator(t, simtest.New(t, onlyAPI), "testdata/config/"+path))
				note := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "note"}}
				if _, err := client.CoreV1().ConfigMaps("default").Create(t.Context(), note, metav1.CreateOptions{}); err != nil {
					t.Fatal(err)
				}
				_, _ = client.AppsV1().Deployments("default").GetScale(t.Context(), "web", metav1.GetOptions{})
			}, "the role of "+account+` does not let it get deployments/scale: add // +kubebuilder:rbac:groups="apps",resources=deployments/scale,verbs=get`)
		})
	}
}

func TestARefusalThatNoRoleWouldMendIsNoMissingPermission(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		cluster := simtest.New(t, onlyAPI)
		client := kubernetes.NewForConfigOrDie(simtest.Operator(t, cluster, "testdata/config/rbac"))
		simtest.Inject(t, cluster, sim.Fault{Match: sim.Match{Verb: "get", Resource: "configmaps"}, Status: 403})
		_, _ = client.CoreV1().ConfigMaps("default").Get(t.Context(), "note", metav1.GetOptions{})
	})
}
