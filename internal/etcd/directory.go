package etcd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/server/v3/storage/datadir"
)

// A data directory holds cluster.json, a lock file, and etcd's own directory for each member.
const (
	format       = 1
	manifestFile = "cluster.json"
)

type manifest struct {
	Format     int      `json:"format"`
	Unfinished string   `json:"unfinished,omitempty"` // set until the cluster has first had a leader
	Members    []record `json:"members"`
}

// The two ways in which a cluster is created.
const (
	unfinishedStart   = "start"
	unfinishedRestore = "restore"
)

type record struct {
	Name    string `json:"name"`
	ID      uint64 `json:"id,string"`
	Peer    string `json:"peer"`
	Client  string `json:"client"`
	Pending string `json:"pending,omitempty"`
}

var memberName = regexp.MustCompile(`^etcd-[1-9]$`)

func nameOf(number int) string { return fmt.Sprint("etcd-", number) }

// A directory belongs to the change that is running.
type directory struct {
	path       string
	lock       *fileutil.LockedFile // nil for a temporary directory
	records    []record             // as they were last read or saved
	unfinished string
	closed     bool
}

func openDirectory(path string) (d *directory, err error) {
	d = &directory{path: path}
	if path == "" {
		d.path, err = os.MkdirTemp("", "minikube-api-etcd-")
		return d, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("data directory: %w", err)
	}
	d.lock, err = fileutil.TryLockFile(d.of("lock"), os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("data directory %s is in use by another cluster", path)
	} else if err != nil {
		return nil, fmt.Errorf("data directory: %w", err)
	}
	if err := d.read(); err != nil {
		return nil, errors.Join(fmt.Errorf("data directory %s: %w", path, err), d.close())
	}
	// A kill during a save leaves its temporary file.
	halfSaved, _ := fs.Glob(os.DirFS(path), "."+manifestFile+"[0-9]*")
	for _, name := range halfSaved {
		_ = os.Remove(d.of(name))
	}
	return d, nil
}

func (d *directory) of(name string) string { return filepath.Join(d.path, name) }
func (d *directory) reopened() bool        { return len(d.records) > 0 && d.unfinished == "" }

func (d *directory) read() error {
	data, err := os.ReadFile(d.of(manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		if strays, _ := fs.Glob(os.DirFS(d.path), "*/member"); len(strays) > 0 || fileutil.Exist(d.of("member")) {
			return fmt.Errorf("it holds etcd data but no %s\n%s", manifestFile, recoveryAdvice(d.path))
		}
		return nil
	} else if err != nil {
		return err
	}
	var found manifest
	err = json.Unmarshal(data, &found)
	if found.Format > format {
		return fmt.Errorf("it has format %d, and this release reads up to format %d", found.Format, format)
	}
	if err := cmp.Or(err, found.check()); err != nil {
		return fmt.Errorf("%w\n%s", damaged(manifestFile, err), recoveryAdvice(d.path))
	}
	d.records, d.unfinished = found.Members, found.Unfinished
	return nil
}

func (m manifest) check() error {
	if m.Format < 1 || len(m.Members) == 0 {
		return errors.New("it has no format, or no members")
	}
	seen := map[string]bool{}
	for _, record := range m.Members {
		if !memberName.MatchString(record.Name) || seen[record.Name] {
			return fmt.Errorf("it lists the member %q", record.Name)
		}
		seen[record.Name] = true
	}
	return nil
}

// plan returns the members that the cluster is to have.
func (d *directory) plan(config Config) ([]record, error) {
	// After a kill during a change of members, the count from before it is as right as the count after.
	settled := count(d.records, func(r record) bool { return r.Pending != pendingAdd && r.Pending != pendingRemove })
	switch size := cmp.Or(config.Members, len(d.records), 3); {
	case d.reopened() && config.Restore != "":
		return nil, fmt.Errorf("data directory %s already holds a cluster: restore into an empty one", d.path)
	case d.reopened() && size != len(d.records) && size != settled:
		return nil, fmt.Errorf("data directory %s was made for %d members, not %d", d.path, len(d.records), size)
	case d.reopened():
		return d.records, nil
	case d.unfinished == unfinishedRestore && config.Restore == "":
		return nil, fmt.Errorf("data directory %s holds a restore that was interrupted: restore again, or delete it", d.path)
	case size != 1 && size != 3 && size != 5:
		return nil, fmt.Errorf("a cluster starts with 1, 3 or 5 members, not %d", size)
	default:
		records := make([]record, size)
		for i := range records {
			records[i].Name = nameOf(i + 1)
		}
		return records, nil
	}
}

// discardUnfinished deletes what an attempt to create the cluster has left, and its record last.
func (d *directory) discardUnfinished() error {
	if d.unfinished == "" {
		return nil
	}
	for _, record := range d.records {
		if err := os.RemoveAll(datadir.ToMemberDir(d.of(record.Name))); err != nil {
			return err
		}
		_ = os.Remove(d.of(record.Name)) // It stays if it holds anything that is not etcd's.
	}
	d.records, d.unfinished = nil, ""
	return os.RemoveAll(d.of(manifestFile))
}

// save records the members, for the next start.
func (c *Cluster) save() error {
	if c.dir.lock == nil {
		return nil
	}
	saved := manifest{Format: format, Unfinished: c.dir.unfinished}
	for _, m := range c.members() {
		saved.Members = append(saved.Members, record{m.name, m.id.Load(), m.peerPort.address(), m.clientPort.address(), m.pending})
	}
	c.dir.records = saved.Members
	defer c.stepDone("saved " + manifestFile)
	return replaceFile(c.dir.of(manifestFile), !c.config.NoSync, func(file *os.File) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(saved)
	})
}

// replaceFile leaves either the old file or the whole of the new one.
func replaceFile(path string, sync bool, write func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err = write(file); err == nil && sync {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil || !sync {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (d *directory) close() error {
	if d.closed {
		return nil
	}
	d.closed = true
	if d.lock == nil {
		return os.RemoveAll(d.path)
	}
	return d.lock.Close()
}
