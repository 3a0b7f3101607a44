package kubelet

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAFollowerSeesEachByteOnce(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		l := &log{maxLines: maxProcessLines}
		var written, seen []byte
		var at position
		for _, text := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "b\n", "\n\nc", "", strings.Repeat("x", maxLineBytes-1)})).Draw(r, "writes") {
			l.write(epoch, rapid.Bool().Draw(r, "stderr"), []byte(text))
			written = append(written, text...)
			var lines []line
			lines, at, _ = l.read(at)
			seen = append(seen, format(lines, false)...)
		}
		if !bytes.Equal(seen, written) {
			r.Fatalf("saw %q of %q", seen, written)
		}
	})
}

func TestALogIsBounded(t *testing.T) {
	for _, text := range []string{"\n", "no end of line "} {
		l := &log{maxLines: maxProcessLines}
		l.write(epoch, false, bytes.Repeat([]byte(text), 100_000))
		l.write(epoch, false, []byte("last"))
		lines, _, _ := l.read(position{})
		if kept := format(lines, false); len(lines) > maxProcessLines || len(kept) > maxLogBytes || !bytes.HasSuffix(kept, []byte("last")) {
			t.Errorf("%q: kept %d lines and %d bytes", text, len(lines), len(kept))
		}
	}
}

func TestOurOwnLinesCarryNoControlCodes(t *testing.T) {
	pod := testPod(t, "checks=skip", `containers: [{name: main, image: "a\e[2J\nready", command: [x]}]`)
	lines, _, _ := place(t, idleFleet(t, Config{}), pod, "web").main().last.log.read(position{})
	const want = `started a\x1b[2J\nready (simulated: nothing is executed)
ignoring its command: the image a\x1b[2J\nready is not simulated
ready
`
	if got := string(format(lines, false)); got != want {
		t.Errorf("the log is %q, want %q", got, want)
	}
}
