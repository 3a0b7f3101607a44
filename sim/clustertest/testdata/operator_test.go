// Package operator is a stranger's test. .ci/adopt runs it in modules that have other versions of controller-runtime.
package operator

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/minikubeapi/minikube-api/sim/clustertest"
)

func TestALostReply(t *testing.T) {
	cluster := clustertest.New(t, "--members=1")
	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	api, err := client.New(config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cluster.Inject(t, clustertest.Fault{Match: clustertest.Match{Verb: "create", Name: "note"}, AfterCommit: true, Times: 1})
	note := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "note"}}
	if err := api.Create(context.Background(), note); !apierrors.IsTimeout(err) {
		t.Errorf("the create gives %v, want a timeout", err)
	}
	if err := api.Get(context.Background(), client.ObjectKeyFromObject(note), note); err != nil {
		t.Errorf("the write is lost: %v", err)
	}
}
