package host

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// guardScript leads a process group, and kills it when its input ends. That happens however this program ends.
const guardScript = `trap '' HUP INT TERM; read -r line; kill -s KILL 0`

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
	return runGuarded(command, output)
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

func runGuarded(command *exec.Cmd, output io.Writer) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err = guard.StdinPipe(); err == nil {
		err = guard.Start()
	}
	if err != nil {
		return errors.Join(err, writer.Close())
	}
	var copier sync.WaitGroup
	copier.Go(func() { _, _ = io.Copy(output, reader) })
	command.Stdout, command.Stderr = writer, writer
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	err = command.Run()

	_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
	_, _ = guard.Wait(), writer.Close()
	// The output ends when the last of the group has gone, and its ports with it. One that left the group may stay.
	_ = reader.SetReadDeadline(time.Now().Add(2 * time.Second))
	copier.Wait()
	return err
}
