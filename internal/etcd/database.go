package etcd

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/server/v3/etcdserver/api/membership"
	"go.etcd.io/etcd/server/v3/storage/backend"
	"go.etcd.io/etcd/server/v3/storage/schema"
	"google.golang.org/protobuf/proto"
)

// lockTimeout is enough for the children of a killed program to let go of their files.
const lockTimeout = 5 * time.Second

var errInUse = errors.New("a running etcd has it open")

// A database sums up a member's file snap/db, which holds the result of applying its log.
type database struct {
	applied    uint64            // the last entry that is in it
	peerURLs   map[uint64]string // of the members that it knows
	checksums  []uint32          // of each revision of each key, oldest first
	compacted  string            // the revision up to which history was dropped
	compacting bool              // it was stopped half-way through that
}

// readDatabase reads every page. etcd maps the file into memory and trusts it, so a page that is missing or
// garbled would end the whole program. A file that is absent or empty is a database to which nothing was applied.
func readDatabase(path string) (*database, error) {
	db := &database{peerURLs: map[uint64]string{}}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return db, nil
	}
	err = newFatalHook().protect(func() error {
		file, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: lockTimeout})
		if errors.Is(err, bolterrors.ErrTimeout) {
			return errInUse
		} else if err != nil {
			return err
		}
		defer file.Close()
		return file.View(db.read)
	})
	if err != nil {
		return nil, err
	}
	return db, nil
}

func (db *database) read(tx *bbolt.Tx) error {
	if err := checkPages(tx); err != nil {
		return err
	}
	if err := tx.ForEach(db.readBucket); err != nil {
		return err
	}
	if meta := tx.Bucket(schema.Meta.Name()); meta != nil {
		if index := meta.Get(schema.MetaConsistentIndexKeyName); index != nil {
			db.applied = binary.BigEndian.Uint64(index)
		}
		db.compacted = string(meta.Get(schema.FinishedCompactKeyName))
		db.compacting = db.compacted != string(meta.Get(schema.ScheduledCompactKeyName))
	}
	return nil
}

func (db *database) readBucket(name []byte, bucket *bbolt.Bucket) error {
	if bucket == nil || !slices.ContainsFunc(schema.AllBuckets, func(known backend.Bucket) bool { return bytes.Equal(known.Name(), name) }) {
		return errors.New("its list of buckets is garbled")
	}
	var previous []byte
	return bucket.ForEach(func(key, value []byte) error {
		// The keys are in order, and a search finds each.
		sound := int64(len(key)+len(value)) < bucket.Tx().Size() && bytes.Compare(previous, key) < 0 && bucket.Get(key) != nil
		if previous = key; !sound || db.readRecord(name, key, value) != nil {
			return fmt.Errorf("its bucket %q is garbled", name)
		}
		return nil
	})
}

func (db *database) readRecord(bucket, key, value []byte) error {
	checksum := crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
	switch {
	case bytes.Equal(bucket, schema.Key.Name()):
		db.checksums = append(db.checksums, checksum)
		return proto.Unmarshal(value, &mvccpb.KeyValue{})
	case bytes.Equal(bucket, schema.Members.Name()):
		var m membership.Member
		if err := json.Unmarshal(value, &m); err != nil || m.ID.String() != string(key) || len(m.PeerURLs) == 0 {
			return errors.New("not a member")
		}
		db.peerURLs[uint64(m.ID)] = m.PeerURLs[0]
	}
	return nil
}

// contradicts reports whether two databases cannot have come from the same log. Only that shows a garbled
// value, since the file has no checksums. Two that are compacted differently cannot be compared.
func (db *database) contradicts(other *database) bool {
	switch {
	case db.compacting || other.compacting || db.compacted != other.compacted:
		return false
	case db.applied > other.applied:
		return other.contradicts(db)
	case db.applied == other.applied:
		return !slices.Equal(db.checksums, other.checksums)
	}
	return !slices.Equal(db.checksums, other.checksums[:min(len(db.checksums), len(other.checksums))])
}
