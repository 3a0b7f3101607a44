package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMergeAndCapacity(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.up("--members", "1", "--nodes", "0", "--controllers", "none", "--quota-backend-bytes", "16Mi")
	const note = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: note\ndata:\n  colour: \"red\\u202e\"\n"
	for name, text := range map[string]string{
		"note.yaml": note, "saved.yaml": "\ufeff" + strings.ReplaceAll(note, "\n", " \r\n\r\n"), "typo.yaml": note + "date: {}\n",
	} {
		if err := os.WriteFile(filepath.Join(s.home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	clean := s.expect("merge -f note.yaml", 0, `"red\u202e"`, "configmap/note: apply would create it")
	s.expect("merge -f saved.yaml", 0, clean)
	s.expect("merge -f typo.yaml", 1, "typo.yaml, document 1 (ConfigMap note)", `unknown field "date"`)
	s.expect("merge -f -", 1, "standard input holds no objects")
	s.expect("merge", 1, "-f is required")

	s.expect("kubectl create configmap note --from-literal colour=blue", 0)
	s.expect("merge -f note.yaml --server-side -o json", 1, `"conflicts": 1`, `"reason": "conflict with kubectl-create"`)
	s.expect("capacity", 0, "ConfigMap ", "of the quota of 16 MiB")
	s.expect("capacity -o json", 0, `"quotaBytes": 16777216`)
}
