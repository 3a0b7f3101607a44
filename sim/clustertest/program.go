package clustertest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
)

const (
	programVariable = "MINIKUBE_API_PROGRAM"
	programName     = "minikube-api"
	repository      = "github.com/minikubeapi/minikube-api"
)

func program(t testing.TB) string {
	t.Helper()
	named := os.Getenv(programVariable)
	path, err := exec.LookPath(cmp.Or(named, programName))
	switch {
	case err != nil && named != "":
		t.Fatalf("%s: %v", programVariable, err)
	case err != nil:
		path, err = ownBuild()
	default:
		path, err = filepath.Abs(path)
	}
	if err != nil {
		t.Fatalf("%s is not on PATH, %s is not set, and it could not be built: %v", programName, programVariable, err)
	}
	return path
}

// startedIn is the folder of the package under test, which is within the module that requires this one.
var startedIn, _ = os.Getwd()

// ownBuild returns the program that was released with this module.
var ownBuild = sync.OnceValues(func() (string, error) {
	// A test binary need not carry its modules' versions, so the go command is asked.
	answer, err := goCommand(startedIn, nil, "list", "-m", "-json", repository+"/sim/clustertest")
	if err != nil {
		return "", err
	}
	var own module
	if err := json.Unmarshal(answer, &own); err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return own.build(filepath.Join(cache, programName))
})

// A module has a Version, or else it is a checkout in Dir.
type module struct {
	Version, Dir string
	Replace      *module
}

// commitOf matches the end of a pseudo-version. The repository's two modules have different ones for a commit.
var commitOf = regexp.MustCompile(`[.-]\d{14}-([0-9a-f]{12})$`)

func (m module) build(cache string) (string, error) {
	if m.Replace != nil {
		return m.Replace.build(cache)
	}
	dir := filepath.Join(cache, cmp.Or(m.Version, fmt.Sprintf("checkout-%.6x", sha256.Sum256([]byte(m.Dir)))))
	path := filepath.Join(dir, programName)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// Packages are tested by processes of their own. One builds, and the others wait.
	unlock, err := lock(filepath.Join(dir, "lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if m.Version == "" { // It may have been edited, and the go command knows whether it has.
		return path, install(filepath.Join(m.Dir, "..", ".."), dir, "./cmd/"+programName)
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	revision := m.Version
	if found := commitOf.FindStringSubmatch(m.Version); found != nil {
		revision = found[1]
	}
	// A build that is cut short must leave nothing that looks like the program.
	scratch, err := os.MkdirTemp(dir, "building-*")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	fmt.Fprintf(os.Stderr, "building %s once, which takes some minutes\n", path)
	if err := install(scratch, scratch, repository+"/cmd/"+programName+"@"+revision); err != nil {
		return "", err
	}
	return path, os.Rename(filepath.Join(scratch, filepath.Base(path)), path)
}

// install sets aside whatever the user's settings say of their own module and their own tests.
func install(from, into, target string) error {
	env := []string{"GOBIN=" + into, "GOWORK=off", "GOOS=", "GOARCH="}
	_, err := goCommand(from, env, "install", "-mod=readonly", "-race=false", "-cover=false", "-ldflags=-s",
		"-tags=kustomize_disable_go_plugin_support", target) // Plugins would keep every symbol in the program.
	return err
}

func goCommand(dir string, env []string, args ...string) ([]byte, error) {
	var complaints strings.Builder
	command := exec.Command("go", args...)
	command.Dir, command.Stderr = dir, &complaints
	command.Env = append(command.Environ(), env...)
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &complaints)
	}
	return output, nil
}
