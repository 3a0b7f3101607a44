package etcd

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// A fuse keeps etcd's last words from ending the program. On a full disk or a damaged file etcd logs
// at the level Fatal or Panic; the fuse then ends only that goroutine, and the member is taken down.
type fuse struct {
	blown context.Context // its cause is what etcd said
	blow  context.CancelCauseFunc
}

func newFuse() *fuse {
	f := &fuse{}
	f.blown, f.blow = context.WithCancelCause(context.Background())
	return f
}

// logger returns a logger that prints nothing.
func (f *fuse) logger() *zap.Logger {
	return zap.New(zapcore.NewNopCore(), zap.WithFatalHook(f), zap.WithPanicHook(f))
}

// OnWrite is zap's hook.
func (f *fuse) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	words := errors.New(entry.Message)
	for _, field := range fields {
		if cause, ok := field.Interface.(error); ok {
			words = fmt.Errorf("%w: %w", words, cause)
		}
	}
	f.blow(words)
	runtime.Goexit()
}

// protect calls into etcd on a goroutine that the fuse may end.
func (f *fuse) protect(call func() error) error {
	result := make(chan error, 1)
	go func() {
		defer func() {
			if failure := recover(); failure != nil {
				f.blow(fmt.Errorf("%v", failure))
			}
		}()
		result <- call()
	}()
	select {
	case err := <-result:
		return err
	case <-f.blown.Done():
		return context.Cause(f.blown)
	}
}
