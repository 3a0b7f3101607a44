package etcd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/server/v3/storage/datadir"
	"go.etcd.io/etcd/server/v3/storage/wal"
)

// Raft is safe only if a member remembers every entry that it has acknowledged, and every vote. One that
// has forgotten any must stay down, so its files are checked before each start.

// memberFiles is what a stopped member's directory holds.
type memberFiles struct {
	member *member
	db     *database      // nil if it cannot be trusted
	log    *writeAheadLog // nil if it cannot be read
	damage error          // why the member must not start
}

func databasePath(dir string) string { return datadir.ToBackendFileName(dir) }

func damaged(path string, cause error) error { return fmt.Errorf("%s is damaged: %w", path, cause) }

// readFiles finds the damage that shows in one member alone.
func readFiles(m *member) *memberFiles {
	files, dbPath, logDir := &memberFiles{member: m}, databasePath(m.dir), datadir.ToWALDir(m.dir)
	var dbErr, logErr error
	files.db, dbErr = readDatabase(dbPath)
	switch {
	case errors.Is(dbErr, errInUse):
		files.damage = fmt.Errorf("%s: %w", dbPath, dbErr)
		return files
	case !wal.Exist(logDir):
		files.damage = errors.New("its data is gone from " + logDir)
		return files
	}
	files.log, logErr = readLog(logDir)
	switch {
	case logErr != nil:
		files.damage = damaged(logDir, logErr)
	case dbErr != nil:
		files.damage = files.databaseDamaged(dbErr)
	default:
		files.damage = files.mismatch()
	}
	return files
}

// mismatch finds a log and a database that are each whole, but do not belong together.
func (f *memberFiles) mismatch() error {
	dir, id := f.member.dir, f.member.id.Load()
	// A snapshot from the leader waits in this file until it takes the database's place.
	received := filepath.Join(datadir.ToSnapDir(dir), fmt.Sprintf("%016x.snap.db", f.log.snapshot))
	switch {
	case id != 0 && id != f.log.owner:
		return fmt.Errorf("%s belongs to the member %x, and %s says %x", dir, f.log.owner, manifestFile, id)
	case f.log.tail.short && f.log.last < f.db.applied:
		return f.logEndsEarly()
	case f.db.applied >= f.log.snapshot:
		return nil
	case !fileutil.Exist(received):
		return damaged(databasePath(dir), fmt.Errorf("it ends at entry %d, and the log begins after entry %d", f.db.applied, f.log.snapshot))
	}
	if _, err := readDatabase(received); err != nil {
		return damaged(received, err)
	}
	return nil
}

func (f *memberFiles) databaseDamaged(cause error) error {
	if f.log != nil && f.log.snapshot == 0 {
		cause = fmt.Errorf("%w (delete it, and the cluster's next start builds it again from the log)", cause)
	}
	return damaged(databasePath(f.member.dir), cause)
}

func (f *memberFiles) logEndsEarly() error {
	return damaged(datadir.ToWALDir(f.member.dir), fmt.Errorf("it ends at entry %d, and the database has applied entry %d", f.log.last, f.db.applied))
}

// neverRan reports whether a first start was killed before this member had stored or promised anything.
// A directory that is marked unfinished says so itself, but older ones have no such mark.
func (f *memberFiles) neverRan() bool {
	noLog := !wal.Exist(datadir.ToWALDir(f.member.dir)) || f.log != nil && f.log.last == 0
	return f.member.id.Load() == 0 && noLog && f.db != nil && f.db.applied == 0
}

// readAllFiles also finds the damage that shows only when the members are compared.
func readAllFiles(members []*member) []*memberFiles {
	all := make([]*memberFiles, len(members))
	var reading sync.WaitGroup
	for i, m := range members {
		reading.Go(func() { all[i] = readFiles(m) })
	}
	reading.Wait()
	compareLogs(all)
	compareDatabases(all)
	return all
}

// compareLogs finds a log that has lost its end. A kill too can leave a follower's database ahead of its log,
// but only by committed entries, and those are in a majority of the logs.
func compareLogs(all []*memberFiles) {
	for _, f := range all {
		if f.damage != nil || f.log.last >= f.db.applied {
			continue
		}
		holders := count(all, func(other *memberFiles) bool { return other.log != nil && other.log.last >= f.db.applied })
		if holders < majority(len(all)) {
			f.outvote(f.logEndsEarly())
		}
	}
}

// compareDatabases rejects each database that differs from another, unless more members side with it.
func compareDatabases(all []*memberFiles) {
	opponents := map[*memberFiles][]*memberFiles{}
	for _, f := range all {
		for _, other := range all {
			if f != other && f.db != nil && other.db != nil && f.db.contradicts(other.db) {
				opponents[f] = append(opponents[f], other)
			}
		}
	}
	for f, others := range opponents {
		if i := slices.IndexFunc(others, func(other *memberFiles) bool { return len(opponents[other]) <= len(others) }); i >= 0 {
			f.db = nil
			f.outvote(f.databaseDamaged(fmt.Errorf("its keys differ from those of %s", others[i].member.name)))
		}
	}
}

// outvote has the member remember its damage, since the comparison cannot be made again while the others run.
func (f *memberFiles) outvote(damage error) { f.damage, f.member.outvoted = damage, damage }

func count[T any](all []T, test func(T) bool) (n int) {
	for _, each := range all {
		if test(each) {
			n++
		}
	}
	return n
}

// keepDown records why a member may not start, and returns that with the remedy.
func (m *member) keepDown(damage error) error {
	err := fmt.Errorf(`%w; "member replace %s" gives it a new copy from the others`, damage, m.name)
	m.failure.Store(&err)
	return err
}

// recoveryAdvice says how to get a cluster back from a directory that cannot open.
func recoveryAdvice(dir string) string {
	paths, _ := fs.Glob(os.DirFS(dir), "etcd-[1-9]")
	members := make([]*member, len(paths))
	for i, name := range paths {
		members[i] = &member{name: name, dir: filepath.Join(dir, name)}
	}
	var source string
	var applied, committed uint64
	for _, f := range readAllFiles(members) {
		if f.db != nil && f.db.applied > applied {
			source, applied = databasePath(f.member.dir), f.db.applied
		}
		if f.log != nil {
			committed = max(committed, f.log.commit)
		}
	}
	if source == "" {
		return "No member's database is sound. To recover, restore a snapshot into a new directory: --restore SNAPSHOT --data-dir NEW"
	}
	loss := "After a kill it may lack the last moment's writes."
	if committed > applied {
		loss = fmt.Sprintf("It lacks at least the last %d of %d entries.", committed-applied, committed)
	}
	return strings.Join([]string{
		"To recover, restore a snapshot, or the newest sound database, into a new directory:",
		"  --restore " + source + " --data-dir NEW", loss,
	}, "\n")
}
