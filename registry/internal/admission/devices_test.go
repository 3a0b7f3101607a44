package admission_test

import (
	"testing"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

func TestAdminAccessNeedsALabelledNamespace(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const (
		deviceClaims = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims"
		claim        = "{metadata: {name: a}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu, adminAccess: true}}]}}}"
	)
	s.Expect("POST "+deviceClaims, claim, 422, "spec.devices.requests[0].adminAccess")
	s.Expect("MERGE "+inDefault, `metadata: {labels: {resource.kubernetes.io/admin-access: "true"}}`, 200)
	s.Create(deviceClaims, claim)

	// What has been granted can still be tidied up once the label is gone.
	s.Expect("MERGE "+inDefault, "metadata: {labels: {resource.kubernetes.io/admin-access: null}}", 200)
	s.Expect("MERGE "+deviceClaims+"/a", "metadata: {labels: {a: b}}", 200)
}
