package etcd

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"

	"go.etcd.io/bbolt"
)

// A bbolt file is a B+tree for each bucket, on pages of one size. bbolt checks the trees as it opens a file
// for writing, but on a goroutine of its own, whose panic nobody can recover. So they are checked here first.
//
//	page:            id (8 bytes), flags (2), count of elements (2), further pages that it covers (4), elements
//	branch element:  offset of key (4), size of key (4), child page (8)
//	leaf element:    flags (4), offset of key (4), size of key (4), size of value (4)
const (
	pageHeaderBytes = 16
	elementBytes    = 16
	branchPage      = 1
	leafPage        = 2
)

var native = binary.NativeEndian

type pageChecker struct {
	file     *os.File
	pageSize uint64
	used     []bool // for each page of the file
}

// checkPages walks the tree of buckets, and then the tree of each.
func checkPages(tx *bbolt.Tx) error {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return fmt.Errorf("it is cut short, to %d of %d bytes", info.Size(), tx.Size())
	}
	pageSize := uint64(tx.DB().Info().PageSize)
	p := pageChecker{file: file, pageSize: pageSize, used: make([]bool, uint64(tx.Size())/pageSize)}
	if err := p.checkTree(uint64(tx.Cursor().Bucket().Root()), nil); err != nil {
		return err
	}
	return tx.ForEach(func(_ []byte, bucket *bbolt.Bucket) error {
		if bucket == nil || bucket.Root() == 0 {
			return nil // A small bucket has no pages of its own.
		}
		return p.checkTree(uint64(bucket.Root()), nil)
	})
}

// checkTree finds a page that is out of range, used twice, or that begins below the key by which its parent
// knows it. An element that points outside its page makes it panic.
func (p *pageChecker) checkTree(id uint64, lowest []byte) error {
	page, err := p.claim(id)
	if err != nil {
		return err
	}
	flags, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	if native.Uint64(page) != id || flags != branchPage && flags != leafPage {
		return garbledPage(id)
	}
	for i := range count {
		element := page[pageHeaderBytes+i*elementBytes:]
		key := keyOf(element, flags)
		if bytes.Compare(key, lowest) < 0 {
			return garbledPage(id)
		}
		if flags == branchPage {
			if err := p.checkTree(native.Uint64(element[8:]), key); err != nil {
				return err
			}
		}
	}
	return nil
}

func keyOf(element []byte, flags uint16) []byte {
	place := element
	if flags == leafPage {
		place = element[4:]
	}
	return element[native.Uint32(place):][:native.Uint32(place[4:])]
}

// claim reads a page with those that it covers, and marks them as used.
func (p *pageChecker) claim(id uint64) ([]byte, error) {
	header := make([]byte, pageHeaderBytes)
	if _, err := p.file.ReadAt(header, int64(id*p.pageSize)); err != nil {
		return nil, garbledPage(id)
	}
	length := 1 + uint64(native.Uint32(header[12:]))
	for i := range length {
		if id+i >= uint64(len(p.used)) || p.used[id+i] {
			return nil, garbledPage(id)
		}
		p.used[id+i] = true
	}
	page := make([]byte, length*p.pageSize)
	_, err := p.file.ReadAt(page, int64(id*p.pageSize))
	return page, err
}

func garbledPage(id uint64) error { return fmt.Errorf("its page %d is garbled", id) }
