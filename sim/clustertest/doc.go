// Package clustertest gives a test a Kubernetes cluster of its own, in a child process.
//
// It imports only the standard library, so it suits any version of client-go and controller-runtime:
//
//	func TestScaling(t *testing.T) {
//		t.Parallel()
//		cluster := clustertest.New(t)
//		cluster.Load(t, "config/crd")
//		config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
//		...
//	}
//
// The child is "minikube-api serve". The program is the one that MINIKUBE_API_PROGRAM names, or else the one on
// PATH, or else this module's own version, which is built once into the user's cache. The child ends when its
// input closes, and so with the test, however that ends.
//
// Each function here fails the test where another would return an error. Nothing is printed unless the test fails,
// and then its log gets a report: what the cluster refused, what is not ready, and what happened last.
//
// Its counterpart is controller-runtime's envtest. Package simtest does the same within the test's process.
//
// Left out: typed clients, which are the test's own to choose.
package clustertest
