package main

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestRatiosSayHowManyTimesBetter(t *testing.T) {
	r := &results{}
	for _, value := range []float64{300, 9000, 200} {
		r.add("Get", perSecond, bare(1).name, value)
	}
	r.add("Get", perSecond, envtestServer.name, 100)
	r.add("Stop", milliseconds, envtestServer.name, 100)
	r.add("Stop", milliseconds, bare(1).name, 25)
	var table strings.Builder
	if err := r.print(&table); err != nil || !regexp.MustCompile(`(?s)300/s \(3.0×\).*25 ms \(4.0×\)`).MatchString(table.String()) {
		t.Error(table.String(), err)
	}
}

func TestEveryWatcherGetsEveryEvent(t *testing.T) {
	for _, s := range []server{bare(1), idleServer} {
		config, stop, err := s.start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, encoding := range encodings {
			c, _ := newClient(config, encoding.mediaType)
			if _, err := fanOut(t.Context(), c, encoding.namespace); err != nil {
				t.Errorf("%s, %s: %v", s.name, encoding.mediaType, err)
			}
		}
		if err := stop(); err != nil {
			t.Error(err)
		}
	}
}

func TestChurnReports(t *testing.T) {
	var table strings.Builder
	err := whole(3).with(t.Context(), func(c *client) error { return measureChurn(t.Context(), c, &table, time.Second) })
	if err != nil || strings.Count(table.String(), " MB |") != 2*churnReports {
		t.Error(table.String(), err)
	}
}
