package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// savedFiles are copies of the descriptors that a statement redirects, by number.
type savedFiles map[int]userland.File

// redirect reports whether the command may run. Either way, the caller restores what it returns.
func (sh *shell) redirect(redirects []*syntax.Redirect) (savedFiles, bool) {
	saved := savedFiles{}
	for _, r := range redirects {
		if sh.jump != none {
			break
		}
		fds := sh.targets(r)
		file, ok := sh.open(r)
		for _, fd := range fds {
			if _, already := saved[fd]; !already {
				saved[fd] = sh.p.Dup(sh.p.File(fd))
			}
			if ok {
				sh.p.Install(fd, file)
			}
		}
		if !ok {
			return saved, false
		}
		file.Close()
	}
	return saved, sh.jump == none
}

func (sh *shell) restore(saved savedFiles) {
	for fd, file := range saved {
		sh.p.Install(fd, file)
		file.Close()
	}
}

// targets returns the descriptors that a redirection sets.
func (sh *shell) targets(r *syntax.Redirect) []int {
	switch {
	case r.N != nil:
		if fd, ok := descriptor(r.N.Value); ok {
			return []int{fd}
		}
		sh.refuse("the descriptor " + r.N.Value)
		return nil
	case r.Op == syntax.RdrAll || r.Op == syntax.AppAll:
		return []int{1, 2}
	case strings.HasPrefix(r.Op.String(), "<"):
		return []int{0}
	}
	return []int{1}
}

func descriptor(word string) (int, bool) {
	fd, err := strconv.Atoi(word)
	return fd, err == nil && fd >= 0 && fd <= userland.LastInherited
}

// open returns a new descriptor for what a redirection names.
func (sh *shell) open(r *syntax.Redirect) (userland.File, bool) {
	closed := sh.p.File(-1)
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		return sh.text(sh.document(r)), true
	}
	word := sh.literal(r.Word)
	switch fd, isFD := descriptor(word); {
	case sh.jump != none:
	case r.Op == syntax.WordHdoc:
		return sh.text(word + "\n"), true
	case r.Op == syntax.RdrInOut || strings.HasPrefix(word, "/dev/tcp/") || strings.HasPrefix(word, "/dev/udp/"):
		sh.refuse("the redirection " + r.Op.String() + word)
	case r.Op != syntax.DplIn && r.Op != syntax.DplOut:
		return sh.openFile(word, r.Op)
	case word == "-":
		return closed, true
	case !isFD:
		sh.refuse("the redirection " + r.Op.String() + word)
	case sh.p.File(fd).IsOpen():
		return sh.p.Dup(sh.p.File(fd)), true
	default:
		sh.status = sh.fail(1, "%d: %v", fd, vfs.ErrBadFile)
	}
	return closed, false
}

func (sh *shell) openFile(name string, op syntax.RedirOperator) (userland.File, bool) {
	mode, verb := vfs.Replacing, "create"
	switch op {
	case syntax.RdrIn:
		mode, verb = vfs.Reading, "open"
	case syntax.AppOut, syntax.AppAll:
		mode = vfs.Appending
	}
	file, err := sh.p.Open(name, mode)
	switch {
	case err == nil:
	case sh.dialect == Ash:
		sh.status = sh.fail(1, "can't %s %s: %v", verb, name, err)
	case sh.dialect == Dash:
		sh.status = sh.fail(2, "cannot %s %s: %v", verb, name, err)
	default:
		sh.status = sh.fail(1, "%s: %v", name, err)
	}
	return file, err == nil
}

func (sh *shell) text(text string) userland.File {
	sh.keep(len(text))
	return sh.p.OpenText(text)
}

var indentation = regexp.MustCompile(`(?m)^\t+`)

func (sh *shell) document(r *syntax.Redirect) (text string) {
	switch delimiter := r.Word.Lit(); {
	case r.Hdoc == nil:
	case delimiter == "" || strings.Contains(delimiter, `\`): // It is quoted.
		text = r.Hdoc.Lit()
	default:
		text = expanded(sh, expand.Document, r.Hdoc)
	}
	if r.Op == syntax.DashHdoc {
		return indentation.ReplaceAllString(text, "")
	}
	return text
}
