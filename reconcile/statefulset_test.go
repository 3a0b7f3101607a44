package reconcile_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
)

const (
	db        = "statefulsets/db"
	withClaim = ", volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"
	row       = "{range .items[*]}{.metadata.name}:{.spec.containers[0].image} {end}"
)

func expectDeletions(c *clustertest.Cluster, want ...string) {
	c.T.Helper()
	if diff := cmp.Diff(want, written(c, "statefulset-controller", "delete", "pods")); diff != "" {
		c.T.Errorf("the order of deletions (-want +got):\n%s", diff)
	}
}

func TestStatefulSetWaitsForEachPodUnlessParallel(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]string{"OrderedReady": "db-5", "Parallel": "db-5 db-6 db-7"} {
		t.Run(policy, func(t *testing.T) {
			c := running(t, "statefulset") // Without a scheduler no Pod becomes ready.
			c.Create(workload("StatefulSet", "db", "replicas: 3, ordinals: {start: 5}, podManagementPolicy: "+policy))
			c.Expect("pods", names, want)
		})
	}
}

func TestStatefulPodsKeepTheirIdentityAndClaims(t *testing.T) {
	c := running(t)
	c.Create(workload("StatefulSet", "db", "replicas: 3, serviceName: all"+withClaim))
	c.Await(db, "{.status.readyReplicas}", "3")
	before := c.Get("persistentvolumeclaims", "{.items[*].metadata.uid}")

	c.Patch(db, "spec: {replicas: 1}")
	c.Await("pods", names, "db-0")
	expectDeletions(c, "db-2", "db-1")
	c.Patch(db, "spec: {replicas: 2}")
	c.Await("pods/db-1", "{.status.phase} {.spec.hostname}.{.spec.subdomain} {.spec.volumes[*].persistentVolumeClaim.claimName}", "Running db-1.all data-db-1")

	c.Delete(db)
	c.Await("pods", names, "")
	c.Expect("persistentvolumeclaims", "{.items[*].metadata.uid}", before)
}

func TestClaimsGoIfThePolicySaysSo(t *testing.T) {
	c := running(t)
	c.Create(workload("StatefulSet", "db", "replicas: 3, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete}"+withClaim))
	c.Await(db, "{.status.readyReplicas}", "3")
	first := c.Get("persistentvolumeclaims/data-db-0", "{.metadata.uid}")
	c.Delete("pods/db-0")
	c.Patch(db, "spec: {replicas: 1}")
	c.Await("persistentvolumeclaims", "{.items[*].metadata.uid}", first)
	c.Delete(db)
	c.Await("persistentvolumeclaims", names, "")
}

func TestANewPolicyReachesClaimsInOrder(t *testing.T) {
	c := running(t)
	c.Create(workload("StatefulSet", "db", "replicas: 2"+withClaim))
	c.Await(db, "{.status.readyReplicas}", "2")
	c.Patch(db, version("v2", "readiness"))
	c.AwaitSettled()
	c.Patch(db, "spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}")
	c.Expect("persistentvolumeclaims", "{range .items[*]}{.metadata.name}:{.metadata.ownerReferences[*].kind};{end}", "data-db-0:StatefulSet;data-db-1:;")
}

func TestStatefulSetRollsDownToItsPartition(t *testing.T) {
	c := running(t, "statefulset", "scheduler")
	c.Create(workload("StatefulSet", "db", "replicas: 3, revisionHistoryLimit: 0, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}"))
	c.Await(db, "{.status.readyReplicas}", "3")
	c.Patch(db, version("v2", ""))
	c.Await("pods", row, "db-0:v1 db-1:v2 db-2:v2")

	c.Delete("pods/db-0")
	c.Expect("pods", row, "db-0:v1 db-1:v2 db-2:v2")

	c.Patch(db, "spec: {updateStrategy: {rollingUpdate: {partition: 0}}}")
	c.AwaitSettled()
	expectDeletions(c, "db-2", "db-1", "db-0")
	c.Expect("controllerrevisions", names+" {.items[*].revision}", c.Get(db, "{.status.currentRevision}")+" 2")
}

func TestBadStatefulVersionReachesOnePod(t *testing.T) {
	c := running(t, "statefulset", "scheduler")
	c.Create(workload("StatefulSet", "db", "replicas: 3, podManagementPolicy: Parallel"))
	c.Await(db, "{.status.readyReplicas}", "3")
	c.Patch(db, version("v2", "readiness"))
	c.Expect("pods", row, "db-0:v1 db-1:v1 db-2:v2")
	c.Patch(db, version("v1", ""))
	c.Await("pods", row, "db-0:v1 db-1:v1 db-2:v1")
	c.Expect("controllerrevisions", clustertest.AnyOrder+"{.items[*].revision}", "2 3")
}

func TestOnDeleteNeverMovesTheCurrentRevision(t *testing.T) {
	c := running(t, "statefulset", "scheduler")
	c.Create(workload("StatefulSet", "db", "updateStrategy: {type: OnDelete}"))
	c.Await(db, "{.status.readyReplicas}", "1")
	first := c.Get(db, "{.status.currentRevision}")
	c.Patch(db, version("v2", ""))
	c.Expect("pods", row, "db-0:v1")
	c.Delete("pods/db-0")
	c.Await("pods", row, "db-0:v2")
	c.Expect(db, "{.status.currentRevision} {.status.updatedReplicas}", first+" 1")
}

func TestClaimsOfOthersAreLeftAloneAndLostOnesMadeAgain(t *testing.T) {
	c := running(t, "statefulset", "volume-binder")
	c.Create(strings.Replace(claimOf("data-db-0", "1Gi", ""), "data-db-0", "data-db-0, "+controlledBy(c, note(c, "keeper")), 1))
	c.AwaitSettled()
	c.Create(workload("StatefulSet", "db", "replicas: 2, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}"+withClaim))
	const claimOwners = "{.items[*].metadata.ownerReferences[*].name}"
	c.Expect("persistentvolumeclaims", claimOwners, "keeper db")
	c.Delete("persistentvolumeclaims/data-db-0")
	c.Expect("persistentvolumeclaims", claimOwners, "db db")
}
