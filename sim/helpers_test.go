package sim_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/sim"
)

// bareConfig is an API server and nothing else, so that all the requests are the test's own.
var bareConfig = sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{}}

func configMapsAt(config *rest.Config) corev1client.ConfigMapInterface {
	return kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps(metav1.NamespaceDefault)
}

func createNote(t testing.TB, client corev1client.ConfigMapInterface, name string) error {
	_, err := client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	return err
}

func getNote(t testing.TB, client corev1client.ConfigMapInterface, name string) error {
	_, err := client.Get(t.Context(), name, metav1.GetOptions{})
	return err
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorWith(t testing.TB, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("the error is %v, want one with %q", err, phrase)
	}
}
