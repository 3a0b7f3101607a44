package reconcile_test

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func withBinder(t *testing.T) *clustertest.Cluster {
	t.Parallel()
	return clustertest.New(t, sim.Config{Nodes: 1, Controllers: []string{"volume-binder", "scheduler"}})
}

func claimOf(name, size, spec string) string {
	return clustertest.Object("v1", "PersistentVolumeClaim", name,
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}, "+spec+"}")
}

func volumeOf(name, size string) string {
	return clustertest.Object("v1", "PersistentVolume", name,
		"spec: {accessModes: [ReadWriteOnce], capacity: {storage: "+size+"}, storageClassName: manual, hostPath: {path: /data}}")
}

var claimUser = clustertest.Pod("db", "", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", "")

func TestADefaultClaimIsBoundProtectedAndReclaimed(t *testing.T) {
	c := withBinder(t)
	c.Create(claimUser, claimOf("data", "2Gi", ""))
	c.Expect("persistentvolumeclaims/data", "{.status.phase} {.spec.storageClassName} {.status.capacity.storage}", "Bound standard 2Gi")
	c.Expect("persistentvolumes", "{.items[*].status.phase} {.items[*].spec.claimRef.name}", "Bound data")
	c.Expect("pods/db", "{.status.phase}", "Running")

	c.Delete("persistentvolumeclaims/data")
	c.Expect("persistentvolumeclaims", names, "data")
	c.Delete("pods/db")
	c.Await("persistentvolumeclaims", names, "")
	c.Await("persistentvolumes", names, "")
}

func TestClaimsGetTheSmallestVolumeThatFits(t *testing.T) {
	c := withBinder(t)
	c.Create(volumeOf("small", "1Gi"), volumeOf("medium", "5Gi"), volumeOf("large", "9Gi"))
	c.Expect("persistentvolumes", "{.items[*].status.phase}", "Available Available Available")
	const manual, binding = "storageClassName: manual", "{.status.phase} {.spec.volumeName}"
	for _, test := range []struct{ name, size, spec, want string }{
		{"a", "2Gi", manual, "Bound medium"},
		{"thief", "1Gi", manual + ", volumeName: medium", "Pending medium"},
		{"chooser", "1Gi", manual + ", volumeName: large", "Bound large"},
		{"b", "2Gi", manual, "Pending"},
		{"classless", "1Gi", "storageClassName: ''", "Pending"},
	} {
		c.Create(claimOf(test.name, test.size, test.spec))
		c.Expect("persistentvolumeclaims/"+test.name, binding, test.want)
	}
	c.Delete("persistentvolumeclaims/a")
	c.Expect("persistentvolumes/medium", "{.status.phase}", "Released")
	c.Create(volumeOf("late", "2Gi"))
	c.Expect("persistentvolumeclaims/b", binding, "Bound late")

	c.Delete("persistentvolumes/late")
	c.Expect("persistentvolumes/late", "{.status.phase}", "Bound")
	c.Patch("persistentvolumes/late", "metadata: {finalizers: null}")
	c.Expect("persistentvolumeclaims/b", binding, "Lost late")
}

func TestAClassMayWaitForAPodOrForAnotherProvisioner(t *testing.T) {
	c := withBinder(t)
	c.Create(
		clustertest.Object("storage.k8s.io/v1", "StorageClass", "lazy", "provisioner: minikube-api/simulated\nvolumeBindingMode: WaitForFirstConsumer"),
		clustertest.Object("storage.k8s.io/v1", "StorageClass", "theirs", "provisioner: example.com/disks"),
		claimOf("data", "1Gi", "storageClassName: lazy"), claimOf("other", "1Gi", "storageClassName: theirs"))
	c.Expect("persistentvolumeclaims", "{.items[*].status.phase}", "Pending Pending")
	c.Create(claimUser)
	c.Expect("persistentvolumeclaims", "{.items[*].status.phase}", "Bound Pending")
}
