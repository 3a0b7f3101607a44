package store

import (
	"errors"
	"fmt"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var (
	// ErrNoQuorum means that etcd could not be asked. If the request was a write, it did not happen.
	ErrNoQuorum = errors.New("etcd has lost quorum: a majority of its members is down or out of reach")
	// ErrOutcomeUnknown means that a write was sent and never answered.
	ErrOutcomeUnknown = errors.New("etcd lost quorum before it confirmed the write, so the outcome is unknown: " +
		"it may still be applied, at most once")
	// ErrCompacted means that the history asked for is gone.
	ErrCompacted = errors.New("the revision has been compacted")
	// ErrBehind means that the cache did not reach a revision in time.
	ErrBehind = errors.New("this API server's cache is behind etcd")
	// ErrTooLarge means that a write is over etcd's limit for one request.
	ErrTooLarge = errors.New("etcdserver: request is too large")
)

// Conflict is the error of a Commit that found a key at another revision than it expected.
type Conflict struct {
	Key      string
	Current  *Entry // nil if the key is absent
	Revision int64  // of etcd as a whole, when it refused
}

func (c *Conflict) Error() string { return fmt.Sprintf("%s has changed", c.Key) }

// translate keeps etcd's own errors from the callers that must tell them apart.
func translate(err error) error {
	switch {
	case errors.Is(err, rpctypes.ErrCompacted):
		return ErrCompacted
	case errors.Is(err, rpctypes.ErrRequestTooLarge), status.Code(err) == codes.ResourceExhausted:
		return ErrTooLarge
	}
	return err
}
