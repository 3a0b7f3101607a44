package etcd

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// A fatalHook keeps etcd's last words from ending the program. On a full disk or a damaged file etcd logs
// at the level Fatal or Panic; the hook then ends only that goroutine, and the member is taken down.
type fatalHook struct {
	fired context.Context // its cause is what etcd said
	fire  context.CancelCauseFunc
}

func newFatalHook() *fatalHook {
	f := &fatalHook{}
	f.fired, f.fire = context.WithCancelCause(context.Background())
	return f
}

// logger returns a logger that prints nothing.
func (f *fatalHook) logger() *zap.Logger {
	return zap.New(zapcore.NewNopCore(), zap.WithFatalHook(f), zap.WithPanicHook(f))
}

// OnWrite is zap's hook.
func (f *fatalHook) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	words := errors.New(entry.Message)
	for _, field := range fields {
		if cause, ok := field.Interface.(error); ok {
			words = fmt.Errorf("%w: %w", words, cause)
		}
	}
	f.fire(words)
	runtime.Goexit()
}

// protect calls into etcd on a goroutine that the hook may end. A panic there, or a fault on a mapped file,
// is how etcd and bbolt report damage, and becomes the error.
func (f *fatalHook) protect(call func() error) error {
	result := make(chan error, 1)
	go func() {
		defer func() {
			if failure := recover(); failure != nil {
				f.fire(fmt.Errorf("%v", failure))
			}
		}()
		debug.SetPanicOnFault(true)
		result <- call()
	}()
	select {
	case err := <-result:
		return err
	case <-f.fired.Done():
		return context.Cause(f.fired)
	}
}
