package host

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/system"
)

// RunAs runs a command as the user of a config, until it exits or ctx ends, and then kills all that it has started.
// It has a folder of its own, so the kubectl on its PATH acts as that user too.
func (h *Host) RunAs(ctx context.Context, config *rest.Config, output io.Writer, words []string) error {
	folder := h.Folder
	var err error
	if folder.Path, err = os.MkdirTemp(h.Folder.Path, "user-*"); err != nil {
		return err
	}
	kubeconfig, err := kubeconfigOf(config, "")
	if err := errors.Join(err, folder.link()); err != nil {
		return err
	}
	record, err := folder.fill(kubeconfig)
	if err != nil {
		return err
	}
	defer record.Close()
	command := exec.CommandContext(ctx, h.resolve(words[0]), words[1:]...)
	command.Env = folder.environ(h.Cluster.EtcdEndpoints())
	return system.RunGuarded(command, output)
}

func kubeconfigOf(config *rest.Config, namespace string) ([]byte, error) {
	const name = "minikube-api"
	file := clientcmdapi.NewConfig()
	file.CurrentContext = name
	file.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
	file.AuthInfos[name] = &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData, Token: config.BearerToken}
	file.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name, Namespace: namespace}
	return clientcmd.Write(*file)
}
