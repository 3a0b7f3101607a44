package clustertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// direct uses no proxy and keeps no connection, so it leaves no goroutine behind.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// Call runs any action of the control API, which docs/control.md lists. The argument and the answer may be nil.
//
//	cluster.Call(t, "member/kill", "leader", nil)
func (c *Cluster) Call(t testing.TB, action string, argument, answer any) {
	t.Helper()
	if err := c.call(action, argument, answer); err != nil {
		t.Fatal(err)
	}
}

func (c *Cluster) call(action string, argument, answer any) error {
	body, err := json.Marshal(argument)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, c.ready.Control+action, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.ready.Token)
	response, err := direct.Do(request)
	if err != nil {
		return fmt.Errorf("the cluster does not answer: %w", err)
	}
	defer response.Body.Close()
	switch body, err := io.ReadAll(response.Body); {
	case err == nil && response.StatusCode != http.StatusOK:
		return errors.New(strings.TrimSpace(string(body)))
	case err == nil && answer != nil:
		return json.Unmarshal(body, answer)
	default:
		return err
	}
}

// Run runs one of the program's commands against the cluster, and returns its standard output.
//
//	cluster.Run(t, "kubectl", "rollout", "status", "deployment/web")
func (c *Cluster) Run(t testing.TB, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.Command(c.program, args...)
	command.Env, command.Stderr = append(os.Environ(), "MINIKUBE_API_CLUSTER="+c.ready.Folder), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(args, " "), err, output, &complaints)
	}
	return string(output)
}
