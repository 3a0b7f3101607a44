package programs

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// withCountFlag rewrites the old form -5 as -n5.
func withCountFlag(p *userland.Process) []string {
	args := slices.Clone(p.Args[1:])
	if len(args) > 0 {
		if n, err := strconv.Atoi(strings.TrimSuffix(args[0], "f")); err == nil && n < 0 {
			args = slices.Replace(args, 0, 1, "-n"+strconv.Itoa(-n))
			if strings.HasSuffix(p.Args[1], "f") {
				args = append(args, "-f")
			}
		}
	}
	return args
}

// A titler names each of several files before its text.
type titler struct {
	several bool
	last    string
}

func (t *titler) title(p *userland.Process, name string) {
	if t.several && name != t.last {
		if t.last != "" {
			p.Print("\n")
		}
		p.Printf("==> %s <==\n", name)
	}
	t.last = name
}

func head(p *userland.Process) int {
	line := flags.ParseArgs(p, "n|lines= c|bytes=", withCountFlag(p))
	count, titles := line.Int("lines", 10), titler{several: len(line.Args) > 1}
	if count < 0 {
		p.Refuse("with a negative count")
	}
	return eachInput(p, line.Args, func(name string, in userland.File) {
		titles.title(p, name)
		if line.Has("bytes") {
			copyAll(p, p.Stdout(), io.LimitReader(in, flags.Bytes(p, line.String("bytes", ""))))
			return
		}
		left := count
		for text := range lines(p, in) {
			if left > 0 {
				p.Print(text)
			}
			if left--; left <= 0 {
				return
			}
		}
	})
}

func tail(p *userland.Process) int {
	line := flags.ParseArgs(p, "n|lines= f|follow F", withCountFlag(p))
	count, fromStart := line.Int("lines", 10), strings.HasPrefix(line.String("lines", ""), "+")
	titles, offsets := titler{several: len(line.Args) > 1}, map[string]int64{}
	status := eachInput(p, line.Args, func(name string, in userland.File) {
		titles.title(p, name)
		offsets[name] = printEnd(p, in, max(count, -count), fromStart)
	})
	if !line.Has("follow") && !line.Has("F") || len(line.Args) == 0 {
		return status
	}
	names := slices.DeleteFunc(line.Args, func(name string) bool {
		_, opened := offsets[name]
		return !opened && !line.Has("F")
	})
	if len(names) == 0 {
		return p.Fail(1, "no files remaining")
	}
	if slices.Equal(names, []string{"/dev/null"}) {
		return userland.Idle
	}
	for {
		p.Sleep(time.Second)
		for _, name := range names {
			offsets[name] = printGrowth(p, name, offsets[name], &titles)
		}
	}
}

// printEnd prints the last lines, or those from a number on, and returns how many bytes it read.
func printEnd(p *userland.Process, in userland.File, count int, fromStart bool) (size int64) {
	var kept []string
	number := 0
	for text := range lines(p, in) {
		size += int64(len(text))
		if number++; fromStart {
			if number >= count {
				p.Print(text)
			}
			continue
		}
		p.Allocate(len(text) + 16)
		if kept = append(kept, text); len(kept) > count {
			p.Free(len(kept[0]) + 16)
			kept = kept[1:]
		}
	}
	p.Print(strings.Join(kept, ""))
	return size
}

// printGrowth prints what a file has gained since it had a size, and returns the new one.
func printGrowth(p *userland.Process, name string, size int64, titles *titler) int64 {
	p.Work(1)
	info, err := p.FS.Stat(name)
	if err != nil || !info.Mode.IsRegular() || info.Size == size {
		return size
	}
	if info.Size < size { // It has been truncated.
		size = 0
	}
	in, _ := p.Open(name, vfs.Reading)
	defer in.Close()
	if _, err := io.CopyN(io.Discard, in, size); err != nil {
		return size
	}
	titles.title(p, name)
	return size + copyAll(p, p.Stdout(), in)
}
