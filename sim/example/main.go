// Command example is a small controller-runtime operator with a classic bug, and its tests are the point.
//
// For each Backup it starts one Job. The naive version asks the server to make up the Job's name, and notes that
// name in the Backup's status. Its ordinary test passes. But an error from a write does not mean that nothing was
// written: when a create commits and its answer is lost, the retry starts a second Job. The fixed version derives
// the name, so that a retry collides with the first attempt.
//
// To see the three tests, and to try it by hand:
//
//	go test -v ./sim/example
//
//	minikube-api exec -- bash
//	kubectl apply -f sim/example/crd.yaml
//	go run ./sim/example -naive -kubeconfig "$KUBECONFIG" &
//	minikube-api fault add --verb create --resource jobs --after-commit --times 1
//	kubectl apply -f sim/example/backup.yaml
//	kubectl get jobs --watch
package main

import (
	"flag"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	naive := flag.Bool("naive", false, "run the version with the bug")
	flag.Parse()
	// controller-runtime defines this flag. Without it, it would look for the user's own cluster.
	kubeconfig := flag.Lookup("kubeconfig").Value.String()
	if kubeconfig == "" {
		log.Fatal("name a cluster with -kubeconfig")
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	start := startOnce
	if *naive {
		start = startNaively
	}
	if err := run(ctrl.SetupSignalHandler(), config, start); err != nil {
		log.Fatal(err)
	}
}
