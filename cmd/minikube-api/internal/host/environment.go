package host

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// aims are the beginnings of the variables by which a client finds a server, or proves who it is.
var aims = []string{
	"KUBECONFIG=", "KUBERC=", "KUBECACHEDIR=", "KUBERNETES_MASTER=", "KUBERNETES_SERVICE_", "HELM_KUBE", "ETCDCTL_",
	clusterVariable + "=", pageVariable + "=",
}

// Aims reports whether a NAME=value could send a client to the user's own cluster.
func Aims(variable string) bool {
	return slices.ContainsFunc(aims, func(aim string) bool { return strings.HasPrefix(variable, aim) })
}

// KubectlVariables aim kubectl at the folder's cluster, and keep it off the user's files.
func (f Folder) KubectlVariables() []string {
	return []string{"KUBECONFIG=" + f.Kubeconfig(), "KUBECACHEDIR=" + f.cache(), "KUBERC=off"}
}

// EtcdctlVariables aim etcdctl at some of the folder's cluster.
func (f Folder) EtcdctlVariables(endpoints []string) []string {
	if len(endpoints) == 0 {
		return f.EtcdTLS
	}
	return append([]string{"ETCDCTL_ENDPOINTS=" + strings.Join(endpoints, ",")}, f.EtcdTLS...)
}

func (f Folder) environ(endpoints []string) []string {
	path := f.bin()
	if inherited := os.Getenv("PATH"); inherited != "" {
		path += string(os.PathListSeparator) + inherited
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return Aims(variable) || strings.HasPrefix(variable, "PATH=")
	})
	return slices.Concat(inherited, f.KubectlVariables(), f.EtcdctlVariables(endpoints), []string{clusterVariable + "=" + f.Path, "PATH=" + path})
}

// WithoutCluster returns an environment that has this program's links, made in dir, and leads to no cluster.
func WithoutCluster(dir string) ([]string, error) {
	folder := Folder{Path: dir}
	return folder.environ(nil), folder.link()
}

// quote makes a word safe to paste into a shell.
func quote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
		return quoted
	}
	return strconv.Quote(word)
}
