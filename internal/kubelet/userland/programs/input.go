package programs

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// worded picks the message of the image's kind of utilities.
func worded(p *userland.Process, busybox, gnu string) string {
	if p.Container().Image.Busybox {
		return busybox
	}
	return gnu
}

// cannot reports that something cannot be done to a file, and returns 1.
func cannot(p *userland.Process, verb, name string, err error) int {
	if errors.Is(err, vfs.ErrNotSimulated) {
		return p.NotSimulated(name)
	}
	return p.Fail(1, "%s %s '%s': %v", worded(p, "can't", "cannot"), verb, name, err)
}

// failOn reports an error about a file, and returns 1.
func failOn(p *userland.Process, name string, err error) int {
	if errors.Is(err, vfs.ErrNotSimulated) {
		return p.NotSimulated(name)
	}
	return p.Fail(1, "%s: %v", name, err)
}

// forEach calls f for all operands, and returns the worst status.
func forEach(p *userland.Process, operands []string, f func(string) int) (status int) {
	for _, operand := range operands {
		p.Work(1)
		status = max(status, f(operand))
	}
	return status
}

// eachInput calls read for each named file, or else for standard input, which is named -.
func eachInput(p *userland.Process, names []string, read func(name string, in userland.File)) int {
	if len(names) == 0 {
		names = []string{"-"}
	}
	return forEach(p, names, func(name string) int {
		if name == "-" {
			read(name, p.Stdin())
			return 0
		}
		if info, _ := p.FS.Stat(name); info.Mode.IsDir() {
			return failOn(p, name, vfs.ErrIsDir)
		}
		in, err := p.Open(name, vfs.Reading)
		if err != nil && p.Container().Image.Busybox && slices.Contains([]string{"cat", "tail"}, p.Name()) {
			return cannot(p, "open", name, err)
		} else if err != nil {
			return failOn(p, name, err)
		}
		defer in.Close()
		read(name, in)
		return 0
	})
}

// lines yields each line with its newline, if it has one.
func lines(p *userland.Process, in io.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		r := bufio.NewReader(in)
		for line := []byte(nil); ; {
			piece, err := r.ReadSlice('\n')
			p.Allocate(4 * len(piece)) // Programs make copies of it.
			if line = append(line, piece...); errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			p.Work(1)
			more := len(line) > 0 && yield(string(line)) && err == nil
			if p.Free(4 * len(line)); !more {
				return
			}
			line = nil
		}
	}
}

// eachLine calls f for each line of the inputs, without its newline.
func eachLine(p *userland.Process, names []string, f func(line string)) int {
	return eachInput(p, names, func(_ string, in userland.File) {
		for line := range lines(p, in) {
			f(strings.TrimSuffix(line, "\n"))
		}
	})
}

// copyAll copies to the end, and ends the process if that fails.
func copyAll(p *userland.Process, to io.Writer, from io.Reader) int64 {
	n, err := io.Copy(to, from)
	if err != nil {
		p.Fatal(1, "write error: %v", err)
	}
	return n
}

// walk visits a file and all that is under it, without following links. Leave is called for each after what it holds.
func walk(p *userland.Process, name string, enter func(string, vfs.Info) (descend bool), leave func(string)) (status int) {
	p.Work(1)
	info, err := p.FS.Lstat(name)
	if err != nil {
		return failOn(p, name, err)
	}
	if enter(name, info) && info.Mode.IsDir() {
		entries, err := p.FS.ReadDir(name)
		if err != nil {
			return failOn(p, name, err)
		}
		const entryCost = 128
		p.Allocate(len(entries) * entryCost)
		defer p.Free(len(entries) * entryCost)
		for _, entry := range entries {
			status = max(status, walk(p, strings.TrimSuffix(name, "/")+"/"+entry.Name, enter, leave))
		}
	}
	if leave != nil {
		leave(name)
	}
	return status
}
