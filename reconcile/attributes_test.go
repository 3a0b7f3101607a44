package reconcile_test

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestAClassOfAttributesStaysWhileItIsUsed(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{"volume-binder", "attributes-protection"}})
	class := func(name string) string {
		return clustertest.Object("storage.k8s.io/v1", "VolumeAttributesClass", name, "driverName: example.com\nparameters: {iops: many}")
	}
	c.Create(class("gold"), class("unused"), claimOf("data", "1Gi", "volumeAttributesClassName: gold"))
	c.Await("persistentvolumes", "{.items[*].status.phase} {.items[*].spec.volumeAttributesClassName}", "Bound gold")

	c.Delete("volumeattributesclasses/gold")
	c.Delete("volumeattributesclasses/unused")
	c.Expect("volumeattributesclasses", names, "gold")
	c.Delete("persistentvolumeclaims/data")
	c.Await("volumeattributesclasses", names, "")
}
