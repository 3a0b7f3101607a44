package etcd_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

const interruptedProgram = "interrupted"

// An interruption is an operation on a data directory, and the number of its steps after which the program dies.
type interruption struct {
	Dir, Restore, Operation string
	Steps                   int
}

// runInterrupted prints each step that it takes, until it sends itself SIGKILL.
func runInterrupted(argument string) error {
	var plan interruption
	if err := json.Unmarshal([]byte(argument), &plan); err != nil {
		return err
	}
	ctx, counting := context.Background(), plan.Operation == "start"
	config := etcd.Config{DataDir: plan.Dir, Restore: plan.Restore, NoSync: true, Election: 200 * time.Millisecond}
	c, err := etcd.Start(ctx, config.AfterEachStep(func(step string) {
		if !counting {
			return
		}
		fmt.Print(step, "; ")
		if plan.Steps--; plan.Steps == 0 {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
	}))
	if err != nil {
		return err
	}
	counting = true
	switch plan.Operation {
	case "add":
		_, err = c.Add(ctx)
	case "remove":
		_, err = c.Remove(ctx, "etcd-2")
	case "replace":
		_, err = c.Replace(ctx, "etcd-2")
	}
	return errors.Join(err, c.Close())
}

// afterEachKill runs an operation again and again, killed one step later each time, and checks what is left.
func afterEachKill(t *testing.T, prepare func(*testing.T) interruption, check func(t *testing.T, dir string)) {
	for steps, killed := 1, true; killed; steps++ {
		t.Run(strconv.Itoa(steps), func(t *testing.T) {
			killed = false
			plan := prepare(t)
			plan.Steps = steps
			argument, _ := json.Marshal(plan)
			cmd := exec.CommandContext(t.Context(), programIf(true), string(argument))
			cmd.Args[0] = interruptedProgram
			output, _ := cmd.CombinedOutput()
			t.Logf("%s", output)
			if killed = !cmd.ProcessState.Exited(); killed {
				check(t, plan.Dir)
			} else if steps == 1 || !strings.HasSuffix(string(output), "<nil>\n") {
				t.Error("the operation failed, or took no steps")
			}
		})
	}
}

// wantWhole checks that etcd, the status and the directory agree on so many voters, and that each holds the keys.
func wantWhole(t *testing.T, c *etcd.Cluster, dir string, size int, keys map[string]string) {
	t.Helper()
	status := awaitStatus(t, c, level)
	var voters, learners int
	eventually(t, func(ctx context.Context) error {
		listed, err := c.Client().MemberList(ctx)
		if err != nil {
			return err
		}
		for _, m := range listed.Members {
			if m.IsLearner {
				learners++
			} else {
				voters++
			}
		}
		return nil
	})
	dirs, _ := filepath.Glob(filepath.Join(dir, "etcd-*"))
	if len(status.Members) != size || voters != size || learners > 0 || len(dirs) != size {
		t.Errorf("%d members, %d voters, %d learners and %d directories, want %d", len(status.Members), voters, learners, len(dirs), size)
	}
	if saved := readFile(t, filepath.Join(dir, "cluster.json")); strings.Contains(string(saved), "pending") || strings.Contains(string(saved), "unfinished") {
		t.Errorf("something is left to do:\n%s", saved)
	}
	for _, m := range status.Members {
		if diff := cmp.Diff(keys, contents(t, dial(t, m.Endpoint))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", m.Name, diff)
		}
	}
}

func TestKillDuringAChangeOfMembers(t *testing.T) {
	t.Parallel()
	for operation, size := range map[string]int{"add": 4, "remove": 2, "replace": 3} {
		t.Run(operation, func(t *testing.T) {
			t.Parallel()
			original, keys := filledDirectory(t)
			afterEachKill(t, func(t *testing.T) interruption {
				return interruption{Dir: copyOf(t, original), Operation: operation}
			}, func(t *testing.T, dir string) {
				wantWhole(t, quick(t, etcd.Config{DataDir: dir, NoSync: true}), dir, size, keys)
			})
		})
	}
}

func TestKillDuringTheFirstStart(t *testing.T) {
	t.Parallel()
	afterEachKill(t, func(t *testing.T) interruption {
		return interruption{Dir: t.TempDir(), Operation: "start"}
	}, func(t *testing.T, dir string) {
		wantWhole(t, quick(t, etcd.Config{DataDir: dir, NoSync: true}), dir, 3, map[string]string{})
	})
}

// The kill leaves logs that do not yet say who the members are. The first release did not mark such a directory.
func TestKillJustAfterTheLogsAppear(t *testing.T) {
	t.Parallel()
	for _, mark := range []string{`"unfinished": "start",`, ""} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "cluster.json"), fmt.Appendf(nil, `{"format": 1, %s "members": [{"name": "etcd-1", "id": "0"}]}`, mark))
		log, err := wal.Create(zap.NewNop(), filepath.Join(dir, "etcd-1/member/wal"), nil)
		if err != nil {
			t.Fatal(err)
		}
		log.Close()
		wantWhole(t, quick(t, etcd.Config{DataDir: dir, NoSync: true}), dir, 1, map[string]string{})
	}
}

func TestKillDuringARestore(t *testing.T) {
	t.Parallel()
	original, keys := filledDirectory(t)
	source := filepath.Join(original, "etcd-1/member/snap/db")
	afterEachKill(t, func(t *testing.T) interruption {
		return interruption{Dir: t.TempDir(), Restore: source, Operation: "start"}
	}, func(t *testing.T, dir string) {
		config := etcd.Config{DataDir: dir, NoSync: true}
		if strings.Contains(string(readFile(t, filepath.Join(dir, "cluster.json"))), "unfinished") {
			_, err := etcd.Start(t.Context(), config)
			wantError(t, err, "a restore that was interrupted: restore again")
			config.Restore = source
		}
		wantWhole(t, quick(t, config), dir, 3, keys)
	})
}

func TestKillDuringAMoveToOtherPorts(t *testing.T) {
	t.Parallel()
	original, keys := filledDirectory(t)
	var release func()
	afterEachKill(t, func(t *testing.T) interruption {
		release = takePorts(t, original)
		return interruption{Dir: copyOf(t, original), Operation: "start"}
	}, func(t *testing.T, dir string) {
		release()
		wantWhole(t, quick(t, etcd.Config{DataDir: dir, NoSync: true}), dir, 3, keys)
	})
}

func TestAnInterruptedStartSaysOnlyThat(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		config := etcd.Config{DataDir: t.TempDir(), NoSync: true, Program: programIf(process)}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := etcd.Start(ctx, config.AfterEachStep(func(string) { cancel() }))
		if !errors.Is(err, context.Canceled) || err.Error() != "the start was interrupted: context canceled" {
			t.Errorf("got the error %v", err)
		}
		put(t, quick(t, config), "key", "value")
	})
}
