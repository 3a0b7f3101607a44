package main

import (
	"context"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestEnvtestRunsOnTheAssets(t *testing.T) {
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("KUBEBUILDER_ASSETS", strings.TrimSpace(newSession(t).expect("envtest-assets bin", 0)))
	t.Setenv("MINIKUBE_API_CONTROLLERS", "namespace")
	var warnings strings.Builder
	environment := &envtest.Environment{UseExistingCluster: new(false), CRDDirectoryPaths: []string{"../../sim/example/crd.yaml"}}
	environment.ControlPlane.GetAPIServer().Configure().Append("feature-gates", "Anything=true")
	environment.ControlPlane.APIServer.Err = &warnings
	must(environment.Start())
	defer func() {
		must(nil, environment.Stop())
		if !strings.Contains(warnings.String(), `ignores "--feature-gates"`) {
			t.Errorf("the API server printed %q", warnings.String())
		}
	}()

	user, err := environment.AddUser(envtest.User{Name: "ada"}, nil)
	must(nil, err)
	if _, err := kubernetes.NewForConfigOrDie(user.Config()).CoreV1().Pods("").List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("a user with no role listed Pods: %v", err)
	}
	namespaces := kubernetes.NewForConfigOrDie(environment.Config).CoreV1().Namespaces()
	must(namespaces.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "brief"}}, metav1.CreateOptions{}))
	must(nil, namespaces.Delete(t.Context(), "brief", metav1.DeleteOptions{}))
	simtest.WaitFor(t, true, func(ctx context.Context) (bool, error) {
		_, err := namespaces.Get(ctx, "brief", metav1.GetOptions{})
		return apierrors.IsNotFound(err), nil
	})
}

func TestAnAssetExitsWithItsParent(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	assets := strings.TrimSpace(s.expect("envtest-assets bin", 0))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_ = free.Close()
	listening := func(context.Context) (bool, error) {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil, nil
	}
	parent := exec.Command("sh", "-c", `"$0" --listen-client-urls="$1" & wait`, filepath.Join(assets, "etcd"), "http://"+address)
	parent.Env = s.env
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	simtest.WaitFor(t, true, listening)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	simtest.WaitFor(t, false, listening)
	simtest.WaitFor(t, 0, func(context.Context) (int, error) {
		left, err := filepath.Glob(filepath.Join(s.tmp, "*"))
		return len(left), err
	})
}

func TestAssetsOverwriteNoOtherProgram(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("bin/kubectl", "the user's own")
	s.expect("envtest-assets bin", 1, "kubectl is already there")
}
