package etcd_test

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestDataDirIsRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	refused := func(config etcd.Config, want string) {
		t.Helper()
		config.DataDir = dir
		_, err := etcd.Start(t.Context(), config)
		wantError(t, err, want)
	}
	c := quick(t, etcd.Config{DataDir: dir})
	put(t, c, "key", "value")
	refused(etcd.Config{}, "in use by another cluster")
	c.Close()
	refused(etcd.Config{Members: 5}, "made for 3 members, not 5")
	refused(etcd.Config{Restore: "snapshot"}, "already holds a cluster")

	path := filepath.Join(dir, "cluster.json")
	good, _ := os.ReadFile(path)
	for text, want := range map[string]string{
		`{"format": 2, "members": 7}`:                  "it has format 2",
		`{"format": 1, "mem`:                           "cluster.json is damaged",
		`{"format": 1, "members": [{"name": "../x"}]}`: `lists the member "../x"`,
	} {
		writeFile(t, path, []byte(text))
		refused(etcd.Config{}, want)
	}
	os.Remove(path)
	refused(etcd.Config{}, "no cluster.json\nTo recover, restore")
	writeFile(t, path, good)
	if got := contents(t, quick(t, etcd.Config{DataDir: dir}).Client()); got["key"] != "value" {
		t.Errorf("after the refusals the cluster holds %v", got)
	}
}

func TestRestartWithEveryPortTaken(t *testing.T) {
	t.Parallel()
	dir, want := t.TempDir(), map[string]string{}
	for round := range 3 {
		c := quick(t, etcd.Config{DataDir: dir, NoSync: true})
		if diff := cmp.Diff(want, contents(t, c.Client())); diff != "" {
			t.Fatalf("start %d (-want +got):\n%s", round, diff)
		}
		if _, err := c.Add(t.Context()); err != nil {
			t.Fatal(err)
		}
		want[fmt.Sprint(round)] = "value"
		put(t, c, fmt.Sprint(round), "value")
		awaitStatus(t, c, func(s etcd.Status) bool { return level(s) && s.Voters == 4+round })
		c.Close()
		takePorts(t, dir)
	}
}

// takePorts listens on a directory's ports, until the test ends or release is called.
func takePorts(t *testing.T, dir string) (release func()) {
	var saved struct {
		Members []struct{ Peer, Client string }
	}
	if err := json.Unmarshal(readFile(t, filepath.Join(dir, "cluster.json")), &saved); err != nil {
		t.Fatal(err)
	}
	var taken []*httptest.Server
	for _, m := range saved.Members {
		for _, address := range []string{m.Peer, m.Client} {
			// If somebody else was quicker, that serves as well.
			if listener, err := net.Listen("tcp", address); err == nil {
				server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.NotFoundHandler()}}
				server.Start()
				taken = append(taken, server)
			}
		}
	}
	release = func() {
		for _, server := range taken {
			server.Close()
		}
	}
	t.Cleanup(release)
	return release
}

// The fixture was written by the first release, and is never to be made again.
func TestFormat1StillOpens(t *testing.T) {
	t.Parallel()
	fixture, err := zip.OpenReader("testdata/format-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer fixture.Close()
	dir := t.TempDir()
	if err := os.CopyFS(dir, fixture); err != nil {
		t.Fatal(err)
	}
	for _, config := range []etcd.Config{{DataDir: filepath.Join(dir, "data")}, {Restore: filepath.Join(dir, "snapshot.db")}} {
		if diff := cmp.Diff(map[string]string{"written-by": "format 1"}, contents(t, quick(t, config).Client())); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", config, diff)
		}
	}
}

const doomedProgram = "doomed"

// runDoomed prints its members' PIDs, and then each key that it has written, until it is killed.
func runDoomed(dir string, process bool) error {
	ctx := context.Background()
	c, err := etcd.Start(ctx, etcd.Config{DataDir: dir, Program: programIf(process)})
	if err != nil {
		return err
	}
	if _, err := c.Pause(ctx, etcd.Follower); err != nil {
		return err
	}
	for _, m := range c.Status(ctx, 0).Members {
		fmt.Println(m.PID)
	}
	for writer := range 4 {
		go func() {
			for i := 0; ; i++ {
				if _, err := tryPut(ctx, c, fmt.Sprint(writer, "/", i), "value"); err == nil {
					fmt.Println(fmt.Sprint(writer, "/", i))
				}
			}
		}()
	}
	select {}
}

func TestSIGKILLOfTheProgram(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		dir := t.TempDir()
		program, _ := os.Executable()
		cmd := exec.CommandContext(t.Context(), program, dir, map[bool]string{true: "process"}[process])
		cmd.Args[0] = doomedProgram
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		var lines []string
		for scanner := bufio.NewScanner(out); scanner.Scan(); {
			if lines = append(lines, scanner.Text()); len(lines) == 100 {
				_ = cmd.Process.Kill()
			}
		}
		if _ = cmd.Wait(); len(lines) < 100 {
			t.Fatalf("the program ended early: %q", lines)
		}
		for _, pid := range lines[:3] {
			eventually(t, func(ctx context.Context) error { return gone(ctx, pid) })
		}
		held := contents(t, quick(t, etcd.Config{DataDir: dir}).Client())
		for _, key := range lines[3:] {
			if held[key] == "" {
				t.Errorf("%s was acknowledged, and is lost", key)
			}
		}
	})
}

// gone accepts a zombie, since nothing may be there to reap an orphan.
func gone(ctx context.Context, pid string) error {
	if number, err := strconv.Atoi(pid); err != nil || number == 0 {
		return err
	}
	state, err := exec.CommandContext(ctx, "ps", "-o", "stat=", "-p", pid).Output()
	if errors.As(err, new(*exec.ExitError)) && ctx.Err() == nil || strings.HasPrefix(strings.TrimSpace(string(state)), "Z") {
		return nil
	}
	return errors.Join(fmt.Errorf("process %s outlives its parent, in the state %s", pid, state), err)
}
