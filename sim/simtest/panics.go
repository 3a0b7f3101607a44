package simtest

import (
	"context"
	"log/slog"
	"sync"
	"testing"
)

// panicReporter is a slog.Handler that fails a test for each panic that its cluster recovered from.
type panicReporter struct {
	t testing.TB
	// reported holds the places, since a controller that panics is tried again and again.
	reported sync.Map
}

// reportingPanics returns a logger that does so, and passes everything on to the test's own if it has one.
func reportingPanics(t testing.TB, own *slog.Logger) *slog.Logger {
	if own == nil {
		return slog.New(&panicReporter{t: t})
	}
	return slog.New(slog.NewMultiHandler(&panicReporter{t: t}, own.Handler()))
}

func (p *panicReporter) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError
}
func (p *panicReporter) WithAttrs([]slog.Attr) slog.Handler { return p }
func (p *panicReporter) WithGroup(string) slog.Handler      { return p }

func (p *panicReporter) Handle(_ context.Context, record slog.Record) error {
	if record.Message != "panic" {
		return nil
	}
	attrs := map[string]string{}
	record.Attrs(func(a slog.Attr) bool {
		attrs[a.Key] = a.Value.String()
		return true
	})
	if _, again := p.reported.LoadOrStore(attrs["in"], true); !again {
		p.t.Errorf("the cluster recovered from a panic in %s: %s\n%s", attrs["in"], attrs["value"], attrs["stack"])
	}
	return nil
}
