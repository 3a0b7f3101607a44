package lesson

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/scenarios"
)

// FuzzParse looks for a page that panics, is refused without a place, or reads otherwise when saved on Windows.
func FuzzParse(f *testing.F) {
	for _, name := range []string{"labels.md", "lost-update.md", "quorum-loss.md"} {
		text, err := fs.ReadFile(scenarios.FS, name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Add(page("---\ntitle: a\n---\n- step\n  '''console\n  $ kubectl get pods \\\n  > -A <<E\n  E\n  ...\n  '''\n"))
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Parse("page.md", []byte(text))
		if err != nil && !errors.As(err, new(*Error)) {
			t.Errorf("the error names no place: %v", err)
		}
		if strings.Contains(text, "\r") || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			return
		}
		if _, other := Parse("page.md", []byte(strings.ReplaceAll(text, "\n", "\r\n"))); (err == nil) != (other == nil) {
			t.Errorf("with LF the error is %v, and with CRLF %v", err, other)
		}
	})
}
