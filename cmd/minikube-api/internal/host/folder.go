package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/system"
)

const (
	clusterVariable = "MINIKUBE_API_CLUSTER"
	recordFile      = "cluster.json"
	privatePattern  = "minikube-api-cluster-*"
	findablePattern = "minikube-api-up-*"
)

// Folder is how a running cluster is reached from outside its process.
type Folder struct {
	Path    string `json:"-"`
	Control control.Client
	// EtcdTLS holds the ETCDCTL variables that an existing etcd needs, as NAME=value.
	EtcdTLS []string
}

// Kubeconfig is the path of the administrator's kubeconfig.
func (f Folder) Kubeconfig() string { return filepath.Join(f.Path, "kubeconfig") }

func (f Folder) cache() string { return filepath.Join(f.Path, "cache") }

func (f Folder) bin() string { return filepath.Join(f.Path, "bin") }

// Find returns the cluster in MINIKUBE_API_CLUSTER, or else the one that up started.
func Find() (Folder, error) {
	if path := os.Getenv(clusterVariable); path != "" {
		folder, err := open(path)
		if err != nil {
			return Folder{}, fmt.Errorf("%s names no running cluster: %w", clusterVariable, err)
		}
		return folder, nil
	}
	var running []Folder
	var choices strings.Builder
	for _, path := range findable() {
		if folder, err := open(path); err == nil {
			running = append(running, folder)
			fmt.Fprintf(&choices, "\n  export %s=%s", clusterVariable, quote(path))
		}
	}
	switch len(running) {
	case 0:
		return Folder{}, errors.New(`no cluster is running: start one with "minikube-api up", or use "minikube-api exec -- COMMAND"`)
	case 1:
		return running[0], nil
	}
	return Folder{}, fmt.Errorf("%d clusters are running; choose one:%s", len(running), choices.String())
}

// findable lists the folders that up made. Another user's are left out, since a kubeconfig can run programs.
func findable() []string {
	var own []string
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if matched, _ := filepath.Match(findablePattern, entry.Name()); !matched || !entry.IsDir() {
			continue
		}
		if info, err := entry.Info(); err == nil && system.Owned(info) {
			own = append(own, filepath.Join(os.TempDir(), entry.Name()))
		}
	}
	return own
}

var errAbandoned = errors.New("its program has ended")

// open reads a folder whose host still holds its lock, which the kernel drops however the host ends.
func open(path string) (Folder, error) {
	folder := Folder{Path: path}
	record, err := os.Open(filepath.Join(path, recordFile))
	if err != nil {
		return folder, err
	}
	defer record.Close()
	if err := json.NewDecoder(record).Decode(&folder); err != nil {
		return folder, fmt.Errorf("%s: %w", record.Name(), err)
	}
	if !system.Locked(record) {
		return folder, errAbandoned
	}
	return folder, nil
}

// sweep removes the folders of hosts that were killed.
func sweep() {
	for _, path := range findable() {
		if _, err := open(path); errors.Is(err, errAbandoned) {
			_ = os.RemoveAll(path)
		}
	}
}

// link gives this program its three names.
func (f Folder) link() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return errors.Join(
		os.Mkdir(f.bin(), 0o700),
		system.LinkProgram(program, filepath.Join(f.bin(), "minikube-api")),
		system.LinkProgram(program, filepath.Join(f.bin(), "kubectl")),
		system.LinkProgram(program, filepath.Join(f.bin(), "etcdctl")),
	)
}

// fill writes the folder's files. The cluster counts as running until the returned one is closed.
func (f Folder) fill(kubeconfig []byte) (*os.File, error) {
	if err := os.WriteFile(f.Kubeconfig(), kubeconfig, 0o600); err != nil {
		return nil, err
	}
	record, err := os.OpenFile(filepath.Join(f.Path, recordFile), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	// The lock comes before the contents, so that no reader takes the folder for abandoned.
	if err := errors.Join(system.Lock(record), json.NewEncoder(record).Encode(f)); err != nil {
		return nil, errors.Join(err, record.Close())
	}
	return record, nil
}
