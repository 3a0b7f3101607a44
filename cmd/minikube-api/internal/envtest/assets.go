package envtest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/system"
)

// copyName is what the links point at. It is a copy because go run and go tool may remove the original.
const copyName = ".minikube-api"

var linkNames = []string{"etcd" + system.Exe, "kube-apiserver" + system.Exe, "kubectl" + system.Exe}

// Install fills a folder with envtest's three programs, each a link to a copy of the given one, and returns
// the folder's absolute path. Tests that are running from an earlier Install are not disturbed.
func Install(dir, program string) (string, error) {
	if dir == "" {
		return "", errors.New("the folder's name is empty")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	for _, name := range linkNames {
		path := filepath.Join(dir, name)
		if target, err := os.Readlink(path); target != copyName && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s is already there, and is not this program: remove it, or choose another folder", path)
		}
	}
	if err := replaceWithCopy(filepath.Join(dir, copyName), program); err != nil {
		return "", err
	}
	for _, name := range linkNames {
		if err := os.Symlink(copyName, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, nil
}

func replaceWithCopy(path, original string) error {
	from, err := os.Open(original)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.CreateTemp(filepath.Dir(path), copyName+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(to.Name())
	_, err = io.Copy(to, from)
	if err := errors.Join(err, to.Chmod(0o755), to.Close()); err != nil {
		return err
	}
	return os.Rename(to.Name(), path)
}
