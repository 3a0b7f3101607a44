module github.com/minikubeapi/minikube-api/sim/clustertest

go 1.22
