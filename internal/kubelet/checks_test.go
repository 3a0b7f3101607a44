package kubelet_test

import (
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestAPodWaitsForWhatItRefersTo(t *testing.T) {
	c := newCluster(t, sim.Quick)
	c.Create(
		pod("env", "app", "", "env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]"),
		pod("volume", "app", "volumes: [{name: v, secret: {secretName: keys}}]", "volumeMounts: [{name: v, mountPath: /v}]"),
		pod("claim", "app", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", "volumeMounts: [{name: v, mountPath: /v}]"),
		pod("optional", "app", "", "envFrom: [{secretRef: {name: keys, optional: true}}]"))
	c.awaitReady("optional")
	c.Await("pods/env", "{..waiting.reason}: {..waiting.message}", `CreateContainerConfigError: configmap "settings" not found`)
	c.Await("pods/volume", waiting+" at {.status.podIP}", "ContainerCreating at ")
	c.awaitEvent(`FailedMount: MountVolume.SetUp failed for volume "v" : secret "keys" not found`)
	c.awaitEvent(`persistentvolumeclaim "data" not found`)

	c.Create(configMap("settings", "b: x"), clustertest.Object("v1", "Secret", "keys", ""))
	c.awaitReady("volume")
	c.awaitEvent("Failed: Error: couldn't find key a in ConfigMap default/settings")
	c.Patch("configmaps/settings", "data: {a: x}")
	c.awaitReady("env")

	c.Expect("pods/claim", phase, "Pending")
	c.Must(c.AddPodRule(sim.PodRule{Selector: "app=claim", Settings: map[string]string{"checks": "skip"}}))
	c.awaitReady("claim")
}

func TestImagesArePulledByPolicy(t *testing.T) {
	c := newCluster(t, sim.Realistic)
	c.Create(pod("never", "nginx:latest", "", "imagePullPolicy: Never"), pod("typo", "nginx:1.91", "", ""))
	c.Await("pods/never", waiting, "ErrImageNeverPull")
	c.Await("pods/typo", waiting, "ImagePullBackOff")
	c.awaitEvent(`Failed: Failed to pull image "nginx:1.91": docker.io/library/nginx:1.91: not found`)
	c.Create(pod("always", "docker.io/nginx", "", ""))
	c.awaitReady("always", "never")
	c.awaitEvent(`Pulling: Pulling image "docker.io/nginx"`)
	c.awaitEvent(`Pulled: Container image "nginx:latest" already present`)
}

func TestAPodThatDoesNotFitItsNodeIsRejected(t *testing.T) {
	c := newCluster(t, sim.Quick)
	const port = "ports: [{containerPort: 80, hostPort: 80}]"
	c.Create(pod("first", "app", "hostNetwork: true", port+", resources: {requests: {cpu: 6}}"))
	c.Await("pods/first", "{.status.podIP} "+readiness, "172.18.0.2 True")
	for reason, manifest := range map[string]string{
		"OutOfcpu":             pod("NAME", "app", "", "resources: {requests: {cpu: 3}}"),
		"OutOfexample.com/gpu": pod("NAME", "app", "", "resources: {limits: {example.com/gpu: 1}}"),
		"NodeAffinity":         pod("NAME", "app", "nodeSelector: {disk: ssd}", ""),
		"NodePorts":            pod("NAME", "app", "", port),
	} {
		name := strings.ToLower(strings.ReplaceAll(reason, "/", "-"))
		c.Create(strings.ReplaceAll(manifest, "NAME", name))
		c.Await("pods/"+name, phase+" {.status.reason}", "Failed "+reason)
	}
	c.Create(pod("brief", "app", "initContainers: [{name: init, image: app, "+port+"}]", ""))
	c.awaitReady("brief")
}

func TestAResizeWaitsForRoom(t *testing.T) {
	c := newCluster(t, sim.Quick)
	const state = `{..containerStatuses[0].resources.requests.cpu} {..restartCount} {..conditions[?(@.type=="PodResizePending")].reason}`
	resize := func(cpu string) {
		patch := `{"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "` + cpu + `"}}}]}}`
		_, err := c.Client.CoreV1().Pods("default").Patch(t.Context(), "web", types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, "resize")
		c.Must(err)
	}
	c.Create(pod("web", "app", "", "resources: {requests: {cpu: 1}}, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]"),
		pod("other", "app", "", "resources: {requests: {cpu: 5}}"))
	c.awaitReady("web", "other")
	resize("9")
	c.Await("pods/web", state, "1 0 Infeasible")
	resize("4")
	c.Await("pods/web", state, "1 0 Deferred")
	c.Delete("pods/other")
	c.Await("pods/web", state, "4 1 ")
}

func TestVolumesFollowTheirSourceButNotUnderASubPath(t *testing.T) {
	c := newCluster(t, sim.Quick)
	c.Create(configMap("settings", "mode: old"), pod("web", "app", "volumes: [{name: v, configMap: {name: settings}}]",
		"envFrom: [{configMapRef: {name: settings}}], volumeMounts: [{name: v, mountPath: /all}, {name: v, mountPath: /one, subPath: mode}]"),
		pod("late", "app", "", "envFrom: [{configMapRef: {name: settings}}]"))
	c.awaitReady("web", "late")
	c.Patch("configmaps/settings", "data: {mode: new}")
	c.awaitShell("web", "echo $(cat /all/mode) $(cat /one) $mode", "new old old")
	c.awaitShell("web", "touch /all/x", "Read-only file system")
	c.awaitShell("late", "echo $mode", "old")
	c.Must(c.CrashContainer("default", "web", ""))
	c.awaitShell("web", "echo $(cat /all/mode) $(cat /one) $mode", "new new new")
}

func TestAClaimsFilesOutliveThePod(t *testing.T) {
	c := newCluster(t, sim.Quick, "volume-binder")
	const volumes = "volumes: [{name: kept, persistentVolumeClaim: {claimName: data}}, {name: scratch, emptyDir: {}}]"
	user := pod("web", "app", volumes, "volumeMounts: [{name: kept, mountPath: /kept}, {name: scratch, mountPath: /scratch}]")
	c.Create(clustertest.Object("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"), user)
	c.awaitShell("web", "touch /kept/a /scratch/b /tmp/c && echo done", "done")
	const look = "echo [ $(ls /kept) $(ls /scratch) $(ls /tmp) ]"
	c.Must(c.CrashContainer("default", "web", ""))
	c.awaitShell("web", look, "[ a b ]")
	c.Delete("pods/web")
	c.Await("pods", "{.items}", "[]")
	c.Create(strings.Replace(user, "node-1", "node-2", 1))
	c.awaitShell("web", look, "[ a ]")
}

func TestAHostPathStaysOnItsNode(t *testing.T) {
	c := newCluster(t, sim.Quick, "volume-binder")
	const (
		terms   = "storageClassName: manual, accessModes: [ReadWriteMany]"
		claimed = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"
		mounted = "volumeMounts: [{name: v, mountPath: /v}]"
	)
	c.Create(
		clustertest.Object("v1", "PersistentVolume", "data", "spec: {"+terms+", capacity: {storage: 1Gi}, hostPath: {path: /mnt/data}}"),
		clustertest.Object("v1", "PersistentVolumeClaim", "data", "spec: {"+terms+", resources: {requests: {storage: 1Gi}}}"),
		pod("writer", "app", claimed, mounted), strings.Replace(pod("far", "app", claimed, mounted), "node-1", "node-2", 1),
		pod("near", "app", "volumes: [{name: v, hostPath: {path: /mnt/data/note, type: FileOrCreate}}]", mounted))
	c.awaitShell("writer", "echo hello >/v/note && echo done", "done")
	c.awaitShell("near", "cat /v", "hello")
	c.awaitShell("far", "echo [ $(ls /v) ]", "[ ]")
}

func TestARealisticPodHasATokenThatWorks(t *testing.T) {
	t.Parallel()
	c := cluster{clustertest.New(t, sim.Config{Nodes: 1, Profile: sim.Realistic}), t}
	c.Create(pod("web", "app", "", ""))
	c.awaitReady("web")
	token := c.stream(t.Context(), overSPDY, c.execURL("web", false, "cat", "/var/run/secrets/kubernetes.io/serviceaccount/token"), nil)
	review, err := c.Client.AuthenticationV1().TokenReviews().Create(t.Context(),
		&authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if c.Must(err); review.Status.User.Username != "system:serviceaccount:default:default" {
		t.Errorf("the token %q is reviewed as %+v", token, review.Status)
	}
}
