// Package simtest gives a test a Kubernetes cluster of its own.
//
// A cluster starts in tens of milliseconds, so there is no suite to set up and nothing to clean between tests:
//
//	func TestScaling(t *testing.T) {
//		t.Parallel()
//		cluster := simtest.New(t, sim.Config{})
//		simtest.Load(t, cluster, "testdata")
//		client := kubernetes.NewForConfigOrDie(cluster.RESTConfig())
//		...
//	}
//
// Each function here fails the test where package sim would return an error. Nothing is printed unless the test
// fails, and then its log gets a report: what the cluster refused, what is not ready, and what happened last.
//
// Its counterpart is controller-runtime's envtest, which starts a real etcd and kube-apiserver as programs.
//
// Left out: matchers and suites. Package testing and go-cmp are enough.
package simtest
