package reconcile_test

import (
	"strings"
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
	c.Expect("persistentvolumeclaims", `{.items[*].metadata.annotations.volume\.kubernetes\.io/storage-provisioner}`, "minikube-api/simulated example.com/disks")
	c.Expect("pods/db", "{.status.phase}", "Running")
}

func TestAVolumeThatCanDoMoreIsChosenLast(t *testing.T) {
	c := withBinder(t)
	c.Create(volumeOf("large", "9Gi"), strings.Replace(volumeOf("shared", "2Gi"), "ReadWriteOnce", "ReadWriteOnce, ReadWriteMany", 1))
	c.AwaitSettled()
	for _, want := range []string{"large", "shared"} {
		c.Create(claimOf(want, "1Gi", "storageClassName: manual"))
		c.Expect("persistentvolumeclaims/"+want, "{.spec.volumeName}", want)
	}
}

func TestAVolumeThatItsClaimPassedOverIsFreed(t *testing.T) {
	c := withBinder(t)
	c.Create(volumeOf("taken", "1Gi"), volumeOf("spare", "2Gi"))
	c.AwaitSettled()
	c.Create(claimOf("data", "1Gi", "storageClassName: manual"))
	c.AwaitSettled()
	c.Patch("persistentvolumes/spare", "{metadata: {annotations: {pv.kubernetes.io/bound-by-controller: 'yes'}}, spec: {claimRef: "+
		c.Get("persistentvolumes/taken", "{.spec.claimRef}")+"}}")
	c.Expect("persistentvolumes/spare", "{.status.phase}{.spec.claimRef}", "Available")
}

func userOf(name, claim string) string {
	return clustertest.Pod(name, "", "volumes: [{name: v, persistentVolumeClaim: {claimName: "+claim+"}}], ", "")
}

func TestNodeAndLocalVolumeAreChosenTogether(t *testing.T) {
	c := running(t, "volume-binder", "scheduler")
	c.Create(clustertest.Object("storage.k8s.io/v1", "StorageClass", "manual", "provisioner: kubernetes.io/no-provisioner\nvolumeBindingMode: WaitForFirstConsumer"))
	local := func(node string) string {
		return strings.Replace(volumeOf(node, "1Gi"), "hostPath:", "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: "+
			"[{key: kubernetes.io/hostname, operator: In, values: ["+node+"]}]}]}}, local:", 1)
	}
	c.Create(local("node-2"), local("node-3"))
	for _, name := range []string{"a", "b", "c"} {
		c.Create(claimOf(name, "1Gi", "storageClassName: manual"))
	}
	c.Expect("persistentvolumes", "{.items[*].status.phase}", "Available Available")
	c.Create(userOf("a", "a"), userOf("b", "b"))
	c.Expect("pods", clustertest.AnyOrder+"{.items[*].spec.nodeName}", "node-2 node-3")
	c.Expect("persistentvolumeclaims", "{.items[*].spec.volumeName}", c.Get("pods", "{.items[*].spec.nodeName}"))
	c.Create(userOf("c", "c"))
	expectPlacement(c, "c", "0/3 nodes are available: 3 node(s) didn't find available persistent volumes to bind.")
	c.Create(local("node-1"))
	expectPlacement(c, "c", "node-1")
}

func TestAPodWaitsForAnotherProvisioner(t *testing.T) {
	c := running(t, "volume-binder", "scheduler")
	c.Create(clustertest.Object("storage.k8s.io/v1", "StorageClass", "manual", "provisioner: example.com/disks\nvolumeBindingMode: WaitForFirstConsumer\n"+
		"allowedTopologies: [{matchLabelExpressions: [{key: kubernetes.io/hostname, values: [node-2]}]}]"),
		strings.Replace(claimOf("data", "1Gi", "storageClassName: manual"), "ReadWriteOnce", "ReadWriteOncePod", 1), claimUser)
	c.Expect("persistentvolumeclaims/data", `{.metadata.annotations.volume\.kubernetes\.io/selected-node}`, "node-2")
	expectPlacement(c, "db", "")
	c.Create(strings.Replace(volumeOf("made", "1Gi"), "[ReadWriteOnce]", "[ReadWriteOncePod], claimRef: {namespace: default, name: data}", 1))
	expectPlacement(c, "db", "node-2")
	c.Create(userOf("second", "data"))
	expectPlacement(c, "second", "0/3 nodes are available: 3 node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod.")
}

func TestAnEphemeralVolumeComesAndGoesWithItsPod(t *testing.T) {
	c := running(t, "ephemeral-volume", "volume-binder", "scheduler", "garbage-collector")
	const scratch = "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]"
	c.Create(claimOf("thief-v", "1Gi", ""), clustertest.Pod("web", "", scratch, ""), clustertest.Pod("thief", "", scratch, ""))
	c.Expect("pods", "{.items[*].status.phase}", "Pending Running")
	c.Expect("persistentvolumeclaims/web-v", "{.status.phase} "+owners, "Bound web")
	c.Delete("pods", foreground)
	c.Await("pods", names, "")
	c.Await("persistentvolumeclaims", names, "thief-v")
}
