package chaos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A kill -9 of the whole program takes the history with it. So on a data directory, a run also keeps a journal
// of the acknowledged writes that nothing will replace, and the next run with the same folder looks for them.

// keptPrefix begins the names of the objects that are written once.
const keptPrefix = "keep-"

// inheritance is what became of an earlier run's journal.
type inheritance struct {
	checked int
	lost    []string
}

// openJournal checks the last run's journal, clears that run away if nothing was lost, and starts a new one.
func (r *run) openJournal(ctx context.Context) error {
	system, err := r.api.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return err
	}
	path, err := r.file(fmt.Sprintf("journal-%.8s.txt", system.UID)) // The folder may serve other clusters too.
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	namespaces, err := r.inherit(ctx, string(text))
	if err != nil {
		return err
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if len(r.history.inherited.lost) > 0 {
		namespaces = nil // They are evidence.
	} else {
		flags |= os.O_TRUNC
	}
	if r.journal, err = os.OpenFile(path, flags, 0o644); err != nil {
		return err
	}
	for namespace := range namespaces {
		if err := r.api.CoreV1().Namespaces().Delete(ctx, namespace, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// inherit returns the namespaces that a journal names, with what they hold now.
func (r *run) inherit(ctx context.Context, journal string) (_ map[string]snapshot, err error) {
	namespaces := map[string]snapshot{}
	for line := range strings.Lines(journal) {
		var namespace, key string
		var written version
		if _, err := fmt.Sscan(line, &namespace, &key, &written.value, &written.revision); err != nil || !strings.HasPrefix(namespace, ours+"-") {
			continue
		}
		if _, listed := namespaces[namespace]; !listed {
			if namespaces[namespace], err = listAll(ctx, r.api.CoreV1().ConfigMaps(namespace)); err != nil {
				return nil, err
			}
		}
		if r.history.inherited.checked++; namespaces[namespace].objects[key] != written {
			r.history.inherited.lost = append(r.history.inherited.lost, strings.TrimSpace(line))
		}
	}
	return namespaces, nil
}

// note adds an acknowledged write to the journal. It needs no sync, since the system outlives the program.
func (r *run) note(op operation) {
	if r.journal == nil || !strings.HasPrefix(op.key, keptPrefix) {
		return
	}
	if _, err := fmt.Fprintln(r.journal, r.namespace, op.key, op.value, op.revision); err != nil {
		r.mishap("the journal: %v", err)
	}
}
