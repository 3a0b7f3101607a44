package etcd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/etcd/server/v3/storage/wal/walpb"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"
)

// A writeAheadLog sums up a member's directory wal/, which holds its Raft log and its votes.
type writeAheadLog struct {
	owner    uint64 // the member's ID
	snapshot uint64 // the entries up to this one are only in the database
	commit   uint64
	last     uint64
	tail     segment
}

// A segment is one file of the log. etcd makes each at full size, so a kill never leaves one short.
type segment struct {
	path  string
	end   int64 // of its last whole record
	torn  bool  // part of a record follows
	short bool
}

// readLog changes nothing. etcd itself takes any end of a log for the end of what was written.
func readLog(dir string) (*writeAheadLog, error) {
	log, hook := &writeAheadLog{}, newFatalHook()
	err := hook.protect(func() error {
		if err := log.readSegments(dir); err != nil {
			return err
		}
		return log.readEntries(hook.logger(), dir)
	})
	if err != nil {
		return nil, err
	}
	return log, nil
}

func (l *writeAheadLog) readSegments(dir string) error {
	names, err := fs.Glob(os.DirFS(dir), "*.wal")
	if err != nil {
		return err
	}
	for i, name := range names {
		if l.tail, err = readSegment(filepath.Join(dir, name)); err != nil {
			return fmt.Errorf("%s is garbled: %w", name, err)
		}
		switch {
		case l.tail.end == 0:
			return fmt.Errorf("%s holds no records", name)
		case l.tail.torn && (l.tail.short || i < len(names)-1):
			return fmt.Errorf("%s is cut short, in the middle of a record", name)
		}
	}
	return nil
}

func readSegment(path string) (segment, error) {
	file, err := os.Open(path)
	if err != nil {
		return segment{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return segment{}, err
	}
	decoder, record := wal.NewDecoder(fileutil.NewFileReader(file)), &walpb.Record{}
	for err = decoder.Decode(record); err == nil; err = decoder.Decode(record) {
		if record.GetType() == wal.CrcType {
			decoder.UpdateCRC(record.GetCrc())
		}
	}
	torn := errors.Is(err, io.ErrUnexpectedEOF)
	if !torn && !errors.Is(err, io.EOF) {
		return segment{}, err
	}
	return segment{path: path, end: decoder.LastOffset(), torn: torn, short: info.Size() < segmentBytes}, nil
}

func (l *writeAheadLog) readEntries(logger *zap.Logger, dir string) error {
	snapshots, err := wal.ValidSnapshotEntries(logger, dir)
	if err != nil {
		return err
	} else if len(snapshots) == 0 {
		return errors.New("its beginning is missing")
	}
	start := snapshots[len(snapshots)-1]
	reader, err := wal.OpenForRead(logger, dir, start)
	if err != nil {
		return err
	}
	header, state, entries, err := reader.ReadAll() // It closes the files.
	if err != nil {
		return err
	}
	var metadata pb.Metadata
	if err := proto.Unmarshal(header, &metadata); err != nil {
		return err
	}
	l.owner, l.commit = metadata.GetNodeID(), state.GetCommit()
	l.snapshot, l.last = start.GetIndex(), start.GetIndex()+uint64(len(entries))
	return nil
}

// repair drops the record that a kill tore, which nobody was told of. etcd would too, but it would leave
// the file short, and the next torn record would then look like damage.
func (s segment) repair() error {
	if !s.torn && !s.short {
		return nil
	}
	return errors.Join(os.Truncate(s.path, s.end), os.Truncate(s.path, max(s.end, segmentBytes)))
}
