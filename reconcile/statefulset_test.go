package reconcile_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	db        = statefulSets + "/db"
	withClaim = ", volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"
	row       = "{range .items[*]}{.metadata.name}:{.spec.containers[0].image} {end}"
)

func (l lab) expectDeletions(want ...string) {
	l.t.Helper()
	if diff := cmp.Diff(want, l.written("statefulset-controller", "delete", "pods")); diff != "" {
		l.t.Errorf("the order of deletions (-want +got):\n%s", diff)
	}
}

func TestStatefulSetWaitsForEachPodUnlessParallel(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]string{"OrderedReady": "db-5", "Parallel": "db-5 db-6 db-7"} {
		t.Run(policy, func(t *testing.T) {
			l := smallLab(t, "statefulset") // Without a scheduler no Pod becomes ready.
			l.apply(workload("StatefulSet", "db", "replicas: 3, ordinals: {start: 5}, podManagementPolicy: "+policy))
			l.settle()
			l.expect(pods, names, want)
		})
	}
}

func TestStatefulPodsKeepTheirIdentityAndClaims(t *testing.T) {
	l := smallLab(t)
	l.apply(workload("StatefulSet", "db", "replicas: 3, serviceName: all"+withClaim))
	l.await(db, "{.status.readyReplicas}", "3")
	before := l.get(claims, "{.items[*].metadata.uid}")

	l.patch(db, "spec: {replicas: 1}")
	l.await(pods, names, "db-0")
	l.expectDeletions("db-2", "db-1")
	l.patch(db, "spec: {replicas: 2}")
	l.await(pods+"/db-1", "{.status.phase} {.spec.hostname}.{.spec.subdomain} {.spec.volumes[*].persistentVolumeClaim.claimName}", "Running db-1.all data-db-1")

	l.delete(db, background)
	l.await(pods, names, "")
	l.settle()
	l.expect(claims, "{.items[*].metadata.uid}", before)
}

func TestClaimsGoIfThePolicySaysSo(t *testing.T) {
	l := smallLab(t)
	l.apply(workload("StatefulSet", "db", "replicas: 3, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete}"+withClaim))
	l.await(db, "{.status.readyReplicas}", "3")
	first := l.get(claims+"/data-db-0", "{.metadata.uid}")
	l.delete(pods+"/db-0", background)
	l.patch(db, "spec: {replicas: 1}")
	l.await(claims, "{.items[*].metadata.uid}", first)
	l.delete(db, background)
	l.await(claims, names, "")
}

func TestStatefulSetRollsDownToItsPartition(t *testing.T) {
	l := smallLab(t, "statefulset", "scheduler")
	l.apply(workload("StatefulSet", "db", "replicas: 3, revisionHistoryLimit: 0, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}"))
	l.await(db, "{.status.readyReplicas}", "3")
	l.patch(db, version("v2", ""))
	l.await(pods, row, "db-0:v1 db-1:v2 db-2:v2")

	l.delete(pods+"/db-0", background)
	l.settle()
	l.expect(pods, row, "db-0:v1 db-1:v2 db-2:v2")

	l.patch(db, "spec: {updateStrategy: {rollingUpdate: {partition: 0}}}")
	l.settle()
	l.expectDeletions("db-2", "db-1", "db-0")
	l.expect(revisions, names+" {.items[*].revision}", l.get(db, "{.status.currentRevision}")+" 2")
}

func TestBadStatefulVersionReachesOnePod(t *testing.T) {
	l := smallLab(t, "statefulset", "scheduler")
	l.apply(workload("StatefulSet", "db", "replicas: 3, podManagementPolicy: Parallel"))
	l.await(db, "{.status.readyReplicas}", "3")
	l.patch(db, version("v2", "readiness"))
	l.settle()
	l.expect(pods, row, "db-0:v1 db-1:v1 db-2:v2")
	l.patch(db, version("v1", ""))
	l.await(pods, row, "db-0:v1 db-1:v1 db-2:v1")
	l.expect(revisions, "{.items[*].revision}", "2 3")
}
