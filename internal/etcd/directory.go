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
)

// A data directory holds cluster.json, a lock file, and etcd's own directory for each member.
const (
	format       = 1
	manifestFile = "cluster.json"
)

type manifest struct {
	Format  int      `json:"format"`
	Members []record `json:"members"`
}

type record struct {
	Name   string `json:"name"`
	ID     uint64 `json:"id,string"`
	Peer   string `json:"peer"`
	Client string `json:"client"`
}

var memberName = regexp.MustCompile(`^etcd-[1-9]$`)

func nameOf(number int) string { return fmt.Sprint("etcd-", number) }

type directory struct {
	path    string
	lock    *fileutil.LockedFile // nil for a temporary directory
	records []record             // as they were found
	closed  bool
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
	return d, nil
}

func (d *directory) of(name string) string { return filepath.Join(d.path, name) }
func (d *directory) reopened() bool        { return len(d.records) > 0 }

func (d *directory) read() error {
	data, err := os.ReadFile(d.of(manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		if strays, _ := fs.Glob(os.DirFS(d.path), "*/member"); len(strays) > 0 || fileutil.Exist(d.of("member")) {
			return errors.New("it holds etcd data but no " + manifestFile)
		}
		return nil
	} else if err != nil {
		return err
	}
	var found manifest
	err = json.Unmarshal(data, &found)
	switch {
	case found.Format > format:
		return fmt.Errorf("it has format %d, and this release reads up to format %d", found.Format, format)
	case err != nil:
		return fmt.Errorf("%s is damaged: %w", manifestFile, err)
	case found.Format < 1 || len(found.Members) == 0:
		return errors.New(manifestFile + " is damaged: it has no format, or no members")
	}
	seen := map[string]bool{}
	for _, record := range found.Members {
		if !memberName.MatchString(record.Name) || seen[record.Name] {
			return fmt.Errorf("%s is damaged: it lists the member %q", manifestFile, record.Name)
		}
		seen[record.Name] = true
	}
	d.records = found.Members
	return nil
}

// plan returns the members that the cluster is to have.
func (d *directory) plan(config Config) ([]record, error) {
	switch count := cmp.Or(config.Members, len(d.records), 3); {
	case d.reopened() && config.Restore != "":
		return nil, fmt.Errorf("data directory %s already holds a cluster: restore into an empty one", d.path)
	case d.reopened() && count != len(d.records):
		return nil, fmt.Errorf("data directory %s was made for %d members, not %d", d.path, len(d.records), count)
	case d.reopened():
		return d.records, nil
	case count != 1 && count != 3 && count != 5:
		return nil, fmt.Errorf("a cluster starts with 1, 3 or 5 members, not %d", count)
	default:
		records := make([]record, count)
		for i := range records {
			records[i].Name = nameOf(i + 1)
		}
		return records, nil
	}
}

// save records the members, for the next start.
func (c *Cluster) save() error {
	if c.dir.lock == nil {
		return nil
	}
	saved := manifest{Format: format}
	for _, m := range c.members() {
		saved.Members = append(saved.Members, record{m.name, m.id.Load(), m.peerPort.address(), m.clientPort.address()})
	}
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
	return os.Rename(file.Name(), path)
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
