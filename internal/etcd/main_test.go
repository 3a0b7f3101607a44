package etcd_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/goleak"
	"go.uber.org/zap"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

func TestMain(m *testing.M) {
	switch os.Args[0] {
	case etcd.ChildProgram:
		_ = etcd.RunChild(os.Stdin, os.Stdout)
	case doomedProgram:
		fmt.Println(runDoomed(os.Args[1], os.Args[2] == "process"))
	case interruptedProgram:
		fmt.Println(runInterrupted(os.Args[1]))
	default:
		goleak.VerifyTestMain(m)
	}
}

// quick starts a cluster with short elections.
func quick(t *testing.T, config etcd.Config) *etcd.Cluster {
	t.Helper()
	config.Election = 200 * time.Millisecond
	return etcdtest.Start(t, config)
}

// inBothIsolations runs a test on members that are goroutines, and on members that are processes.
func inBothIsolations(t *testing.T, test func(t *testing.T, process bool)) {
	t.Parallel()
	for name, process := range map[string]bool{"goroutine": false, "process": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, process)
		})
	}
}

// must(t)(cluster.Kill(...)) returns the names with commas between, as the next fault takes them.
func must(t *testing.T) func([]string, error) string {
	return func(names []string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(names, ",")
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func eventually(t *testing.T, try func(context.Context) error) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		err := try(ctx)
		cancel()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func awaitStatus(t *testing.T, c *etcd.Cluster, holds func(etcd.Status) bool) (status etcd.Status) {
	t.Helper()
	eventually(t, func(ctx context.Context) error {
		if status = c.Status(ctx, 3); !holds(status) {
			return fmt.Errorf("the status stays %+v", status)
		}
		return nil
	})
	return status
}

// level reports whether every member runs, and has applied all of the same log.
func level(status etcd.Status) bool {
	for _, m := range status.Members {
		if m.State != etcd.Running || m.Applied != m.LastIndex || m.Applied != status.Members[0].Applied {
			return false
		}
	}
	return status.Leader != ""
}

func find(status etcd.Status, name string) etcd.Member {
	for _, m := range status.Members {
		if m.Name == name {
			return m
		}
	}
	return etcd.Member{}
}

func tryPut(ctx context.Context, c *etcd.Cluster, key, value string) (int64, error) {
	answer, err := c.Client().Txn(ctx).Then(clientv3.OpPut(key, value)).Commit()
	if err != nil {
		return 0, err
	}
	return answer.Header.Revision, nil
}

func put(t *testing.T, c *etcd.Cluster, key, value string) (revision int64) {
	t.Helper()
	eventually(t, func(ctx context.Context) (err error) {
		revision, err = tryPut(ctx, c, key, value)
		return err
	})
	return revision
}

// contents returns every key's value.
func contents(t *testing.T, client *clientv3.Client, options ...clientv3.OpOption) map[string]string {
	t.Helper()
	found := map[string]string{}
	eventually(t, func(ctx context.Context) error {
		answer, err := client.Get(ctx, "", append(options, clientv3.WithPrefix())...)
		if err != nil {
			return err
		}
		for _, kv := range answer.Kvs {
			found[string(kv.Key)] = string(kv.Value)
		}
		return nil
	})
	return found
}

// dial connects as etcdctl does.
func dial(t *testing.T, endpoints ...string) *clientv3.Client {
	t.Helper()
	client, err := clientv3.New(clientv3.Config{Endpoints: endpoints, Logger: zap.NewNop()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

// programIf returns the Config.Program that makes members processes, or goroutines.
func programIf(process bool) string {
	if !process {
		return ""
	}
	program, _ := os.Executable()
	return program
}
