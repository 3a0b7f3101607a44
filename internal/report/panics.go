package report

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
)

// Panics returns a handler for a cluster's logger, which tells of each panic that the cluster recovered from.
func Panics(tell func(problem string)) slog.Handler { return &panics{tell: tell} }

type panics struct {
	tell func(string)
	// told holds the places, since a controller that panics is tried again and again.
	told sync.Map
}

func (p *panics) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
func (p *panics) WithAttrs([]slog.Attr) slog.Handler               { return p }
func (p *panics) WithGroup(string) slog.Handler                    { return p }

func (p *panics) Handle(_ context.Context, record slog.Record) error {
	if record.Message != "panic" {
		return nil
	}
	attrs := map[string]string{}
	record.Attrs(func(a slog.Attr) bool {
		attrs[a.Key] = a.Value.String()
		return true
	})
	if _, again := p.told.LoadOrStore(attrs["in"], true); !again {
		p.tell(fmt.Sprintf("the cluster recovered from a panic in %s: %s\n%s", attrs["in"], attrs["value"], attrs["stack"]))
	}
	return nil
}
