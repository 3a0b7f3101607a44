package sim_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// The waits are in hours, so that no real time that a busy machine takes could end one.
const waits = `
{apiVersion: batch/v1, kind: Job, metadata: {name: nap}, spec: {ttlSecondsAfterFinished: 3600, template: {spec: {restartPolicy: Never,
  containers: [{name: c, image: busybox, command: [sleep, "7200"]}]}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: late}, spec: {activeDeadlineSeconds: 3600, template: {spec: {restartPolicy: Never,
  containers: [{name: c, image: busybox, command: [sleep, "7200"]}]}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: hourly}, spec: {schedule: "@every 1h", successfulJobsHistoryLimit: 9, startingDeadlineSeconds: 600,
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: busybox, command: ["true"]}]}}}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: well}, spec: {containers: [{name: c, image: nginx,
  livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 60, periodSeconds: 1800, timeoutSeconds: 60, failureThreshold: 1}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: unwell}, spec: {containers: [{name: c, image: nginx,
  livenessProbe: {httpGet: {port: 81}, periodSeconds: 3600, failureThreshold: 4}}]}}
`

func TestAdvancingTheClockEndsWaitsAndHarmsNobody(t *testing.T) {
	t.Parallel()
	ctx, get := t.Context(), metav1.GetOptions{}
	cluster := simtest.New(t, sim.Config{Members: 1, Profile: sim.Realistic, LeaseDuration: time.Minute, NodeGracePeriod: time.Minute, EventTTL: 24 * time.Hour})
	client := kubernetes.NewForConfigOrDie(cluster.RESTConfig())
	jobs, pods := client.BatchV1().Jobs("default"), client.CoreV1().Pods("default")
	simtest.Settle(t, cluster)
	simtest.Apply(t, cluster, waits)
	leaders := fmt.Sprint(cluster.Managers())

	noError(t, cluster.AdvanceClock(ctx, 150*time.Minute))
	nap, err := jobs.Get(ctx, "nap", get)
	noError(t, err)
	if s := nap.Status; s.CompletionTime == nil || s.CompletionTime.Sub(s.StartTime.Time).Round(time.Hour) != 2*time.Hour {
		t.Errorf("a Job that sleeps for two hours: %+v", s)
	}
	late, err := jobs.Get(ctx, "late", get)
	noError(t, err)
	if !slices.ContainsFunc(late.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Reason == batchv1.JobReasonDeadlineExceeded }) {
		t.Errorf("a Job that is past its deadline: %+v", late.Status)
	}

	noError(t, cluster.AdvanceClock(ctx, time.Hour))
	if _, err := jobs.Get(ctx, "nap", get); !apierrors.IsNotFound(err) {
		t.Errorf("getting a Job that is past its TTL: %v", err)
	}
	all, err := jobs.List(ctx, metav1.ListOptions{})
	noError(t, err)
	if done := slices.DeleteFunc(all.Items, func(job batchv1.Job) bool { return job.Status.Succeeded == 0 }); len(done) != 3 {
		t.Errorf("an hourly CronJob has finished %d Jobs in three and a half hours", len(done))
	}
	for name, restarts := range map[string]int32{"well": 0, "unwell": 1} {
		pod, err := pods.Get(ctx, name, get)
		noError(t, err)
		if got := pod.Status.ContainerStatuses[0].RestartCount; got != restarts {
			t.Errorf("the Pod %s has restarted %d times, want %d", name, got, restarts)
		}
	}
	events, err := client.CoreV1().Events("").List(ctx, metav1.ListOptions{FieldSelector: "reason=NodeNotReady"})
	noError(t, err)
	if now := fmt.Sprint(cluster.Managers()); len(events.Items) > 0 || now != leaders {
		t.Errorf("%d nodes were not ready, and the managers went from %s to %s", len(events.Items), leaders, now)
	}

	noError(t, cluster.AdvanceClock(ctx, 0))
	errorWith(t, cluster.AdvanceClock(ctx, -time.Second), "only goes forward")
	errorWith(t, cluster.AdvanceClock(ctx, 100*365*24*time.Hour), "at most 100 years")
}

func TestTimestampsFollowTheClockAndCredentialsDoNot(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * time.Hour
	ctx, cluster := t.Context(), simtest.New(t, bareConfig)
	client := kubernetes.NewForConfigOrDie(cluster.RESTConfig())
	simtest.Apply(t, cluster, `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Cluster,
  names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: old}}`)
	token, err := client.CoreV1().ServiceAccounts("default").CreateToken(ctx, "robot", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	noError(t, err)
	noError(t, cluster.AdvanceClock(ctx, 20*year))

	for _, path := range []string{"/api/v1/namespaces/default/serviceaccounts", "/apis/example.com/v1/widgets"} {
		var table metav1.Table
		body, err := client.RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").DoRaw(ctx)
		noError(t, err)
		noError(t, json.Unmarshal(body, &table))
		if cells := table.Rows[0].Cells; cells[len(cells)-1] != "20y" {
			t.Errorf("%s has the row %v, want the age 20y", path, cells)
		}
	}
	robot := rest.AnonymousClientConfig(cluster.RESTConfig())
	robot.BearerToken = token.Status.Token
	if err := getNote(t, configMapsAt(robot), "any"); !apierrors.IsForbidden(err) {
		t.Errorf("an hour's token should still say who is asking: %v", err)
	}

	path := filepath.Join(t.TempDir(), "checkpoint")
	noError(t, cluster.SaveCheckpoint(ctx, path))
	config := bareConfig
	config.Checkpoint = path
	for _, each := range []*sim.Cluster{cluster, simtest.New(t, config)} {
		notes := configMapsAt(each.RESTConfig())
		note := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "new", Finalizers: []string{"example.com/keep"}}}
		_, err := notes.Create(ctx, note, metav1.CreateOptions{})
		noError(t, err)
		noError(t, notes.Delete(ctx, "new", metav1.DeleteOptions{}))
		note, err = notes.Get(ctx, "new", metav1.GetOptions{})
		noError(t, err)
		for _, at := range []time.Time{each.Now(), note.CreationTimestamp.Time, note.DeletionTimestamp.Time, note.ManagedFields[0].Time.Time} {
			if time.Until(at).Round(time.Hour) != 20*year {
				t.Errorf("%v is not 20 years ahead, in %+v", at, note.ObjectMeta)
			}
		}
	}
}
