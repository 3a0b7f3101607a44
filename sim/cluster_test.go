package sim_test

import (
	"context"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestBadConfigsAreRefused(t *testing.T) {
	t.Parallel()
	for phrase, config := range map[string]sim.Config{
		"1, 3 or 5":                   {Members: 2},
		"API servers, not 100":        {APIServers: 100},
		"nodes, not -2":               {Nodes: -2},
		`controller is called "cron"`: {Controllers: []string{"cron"}},
		"cannot be negative":          {LeaseDuration: -time.Second},
		"host:port":                   {WebhookServices: map[string]string{"hooks": "9443"}},
		"leave those unset":           {EtcdServers: []string{"unix:///nowhere"}, Members: 3},
	} {
		_, err := sim.Start(t.Context(), config)
		errorWith(t, err, phrase)
	}
}

func TestTheClusterOutlivesTheContextOfItsStart(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cluster, err := sim.Start(ctx, bareConfig)
	cancel()
	noError(t, err)
	noError(t, createNote(t, configMapsAt(cluster.RESTConfig()), "note"))
	noError(t, cluster.Close())
	noError(t, cluster.Close())
	errorWith(t, cluster.StartAPIServer(t.Context(), "apiserver-1"), "closed")

	_, err = sim.Start(ctx, bareConfig)
	errorWith(t, err, "canceled")
}

func expectUser(t *testing.T, config *rest.Config, want string) {
	t.Helper()
	reviews := kubernetes.NewForConfigOrDie(config).AuthenticationV1().SelfSubjectReviews()
	review, err := reviews.Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	noError(t, err)
	if got := review.Status.UserInfo.Username; got != want {
		t.Errorf("the server takes the config for %q, want %q", got, want)
	}
}

func TestOtherUsersMayDoWhatRBACAllows(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	alice, err := cluster.UserConfig("alice", "writers")
	noError(t, err)
	robot, err := cluster.ServiceAccountConfig(t.Context(), "default", "robot")
	noError(t, err)
	expectUser(t, alice, "alice")
	expectUser(t, robot, "system:serviceaccount:default:robot")

	simtest.Apply(t, cluster, `
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: writers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: writers}]`)
	noError(t, createNote(t, configMapsAt(alice), "hers"))
	if err := createNote(t, configMapsAt(robot), "its"); !apierrors.IsForbidden(err) {
		t.Errorf("the service account's create gives %v, want Forbidden", err)
	}
}

func TestObjectsAndCredentialsSurviveARestart(t *testing.T) {
	t.Parallel()
	config := bareConfig
	config.DataDir = t.TempDir()
	before := simtest.New(t, config)
	robot, err := before.ServiceAccountConfig(t.Context(), "default", "robot")
	noError(t, err)
	admin := before.RESTConfig()
	noError(t, createNote(t, configMapsAt(admin), "note"))
	noError(t, before.Close())

	robot.Host = simtest.New(t, config).RESTConfig().Host
	admin.Host = robot.Host
	noError(t, getNote(t, configMapsAt(admin), "note"))
	expectUser(t, robot, "system:serviceaccount:default:robot")
}

func TestClustersShareAnExistingEtcd(t *testing.T) {
	t.Parallel()
	owner := simtest.New(t, bareConfig)
	config := sim.Config{EtcdServers: owner.EtcdEndpoints(), Nodes: sim.None, Controllers: []string{}}
	one, other := simtest.New(t, config), simtest.New(t, config)
	noError(t, createNote(t, configMapsAt(one.RESTConfig()), "note"))
	noError(t, getNote(t, configMapsAt(owner.RESTConfig()), "note"))

	crossed := one.RESTConfig()
	crossed.Host = other.RESTConfig().Host
	noError(t, getNote(t, configMapsAt(crossed), "note"))
}

// A member that hangs does not close its connections, so nothing but its silence tells the API server to leave it.
func TestAWatchLeavesAnExistingEtcdsHungMember(t *testing.T) {
	t.Parallel()
	owner := simtest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{}, ElectionTimeout: 300 * time.Millisecond})
	guest := simtest.New(t, sim.Config{EtcdServers: owner.EtcdEndpoints(), Nodes: sim.None, Controllers: []string{}})
	watcher := watchNotes(t, configMapsAt(guest.RESTConfig()))
	for _, name := range []string{"etcd-1", "etcd-2", "etcd-3"} {
		_, err := owner.PauseMember(t.Context(), name)
		noError(t, err)
		noError(t, createNote(t, configMapsAt(owner.RESTConfig()), name))
		expectEvents(t, watcher, name)
		_, err = owner.ResumeMember(t.Context(), name)
		noError(t, err)
	}
}

// serverConfig goes by the kubeconfig, which has a context for each API server.
func serverConfig(t *testing.T, cluster *sim.Cluster, name string) *rest.Config {
	data, err := cluster.Kubeconfig()
	noError(t, err)
	file, err := clientcmd.Load(data)
	noError(t, err)
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, nil, nil).ClientConfig()
	noError(t, err)
	config.QPS = -1
	return config
}

func TestTheClustersAddressMovesToALiveAPIServer(t *testing.T) {
	t.Parallel()
	config := bareConfig
	config.APIServers = 2
	cluster := simtest.New(t, config)
	client := configMapsAt(cluster.RESTConfig())
	noError(t, createNote(t, client, "note"))
	watcher := watchNotes(t, client)
	expectEvents(t, watcher, "note")

	noError(t, cluster.KillAPIServer("apiserver-1"))
	expectEvents(t, watcher, "closed")
	noError(t, getNote(t, client, "note"))
	if reads := cluster.Requests(sim.Match{Verb: "get"}); len(reads) != 1 || reads[0].Server != "apiserver-2" {
		t.Errorf("the reads are %+v, want one on apiserver-2", reads)
	}
	first := configMapsAt(serverConfig(t, cluster, "apiserver-1"))
	if createNote(t, first, "lost") == nil {
		t.Error("a killed server answers")
	}
	errorWith(t, cluster.KillAPIServer("apiserver-1"), "not running")
	errorWith(t, cluster.KillAPIServer("apiserver-3"), "no API server")

	noError(t, cluster.StartAPIServer(t.Context(), "apiserver-1"))
	noError(t, getNote(t, first, "note"))
	errorWith(t, cluster.StartAPIServer(t.Context(), "apiserver-1"), "already running")
}

func TestAFrozenAPIServerAnswersFromThePast(t *testing.T) {
	t.Parallel()
	config := bareConfig
	config.APIServers = 2
	cluster := simtest.New(t, config)
	second := configMapsAt(serverConfig(t, cluster, "apiserver-2"))
	cached := func(ctx context.Context) (int, error) {
		list, err := second.List(ctx, metav1.ListOptions{ResourceVersion: "0"})
		return len(list.Items), err
	}
	noError(t, cluster.FreezeAPIServer("apiserver-2"))
	noError(t, createNote(t, configMapsAt(cluster.RESTConfig()), "note"))
	if count, err := cached(t.Context()); count != 0 || err != nil || !cluster.APIServers()[1].Stale {
		t.Fatalf("the frozen server lists %d objects, with error %v, and is described as %+v", count, err, cluster.APIServers()[1])
	}
	noError(t, cluster.ResumeAPIServer("apiserver-2"))
	simtest.WaitFor(t, 1, cached)
}
