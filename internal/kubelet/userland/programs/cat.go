package programs

import (
	"cmp"
	"encoding/base64"
	"hash"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func cat(p *userland.Process) int {
	line, number := flags.Parse(p, "n u"), 0
	if line.Has("n") {
		return eachLine(p, line.Args, func(text string) {
			number++
			p.Printf("%6d\t%s\n", number, text)
		})
	}
	return eachInput(p, line.Args, func(_ string, in userland.File) { copyAll(p, p.Stdout(), in) })
}

func tee(p *userland.Process) int {
	line, mode := flags.Parse(p, "a|append"), vfs.Replacing
	if line.Has("append") {
		mode = vfs.Appending
	}
	outputs := []io.Writer{p.Stdout()}
	status := forEach(p, line.Args, func(name string) int {
		out, err := p.Open(name, mode)
		if err != nil {
			return failOn(p, name, err)
		}
		p.Allocate(256)
		outputs = append(outputs, out)
		return 0
	})
	copyAll(p, io.MultiWriter(outputs...), p.Stdin())
	return status
}

func yes(p *userland.Process) int {
	line := cmp.Or(strings.Join(p.Args[1:], " "), "y") + "\n"
	for block := strings.Repeat(line, 1+1024/len(line)); ; {
		p.Print(block)
	}
}

func seq(p *userland.Process) int {
	var numbers []int
	for _, arg := range p.Args[1:] {
		n, err := strconv.ParseInt(arg, 10, 32)
		if err != nil {
			p.Refuse(arg)
		}
		numbers = append(numbers, int(n))
	}
	first, step := 1, 1
	switch len(numbers) {
	case 1:
	case 2:
		first = numbers[0]
	case 3:
		first, step = numbers[0], numbers[1]
	default:
		return p.Fail(1, "usage: seq [FIRST [INC]] LAST")
	}
	for n, last := first, numbers[len(numbers)-1]; step >= 0 && n <= last || step < 0 && n >= last; n += step {
		p.Printf("%d\n", n)
	}
	return 0
}

func dd(p *userland.Process) int {
	settings := map[string]string{"if": "/dev/stdin", "of": "/dev/stdout", "bs": "512", "count": "", "status": ""}
	for _, arg := range p.Args[1:] {
		name, value, _ := strings.Cut(arg, "=")
		if _, ok := settings[name]; !ok {
			p.Refuse(arg)
		}
		settings[name] = value
	}
	in, err := p.Open(settings["if"], vfs.Reading)
	if err != nil {
		return cannot(p, "open", settings["if"], err)
	}
	out, err := p.Open(settings["of"], vfs.Replacing)
	if err != nil {
		return cannot(p, "open", settings["of"], err)
	}
	size, total := max(1, flags.Bytes(p, settings["bs"])), int64(math.MaxInt64)
	p.Occupy(size)
	if settings["count"] != "" {
		total = min(flags.Bytes(p, settings["count"]), total/size) * size
	}
	n := copyAll(p, out, io.LimitReader(in, total))
	if settings["status"] != "none" {
		p.Eprintf("%d+%d records in\n%[1]d+%[2]d records out\n", n/size, min(n%size, 1))
	}
	return 0
}

func base64Program(p *userland.Process) int {
	line := flags.Parse(p, "d|decode w|wrap=")
	return eachInput(p, line.Args, func(_ string, in userland.File) {
		text, _ := p.ReadAll(in) // It is known not to be a directory.
		p.Allocate(3 * len(text))
		if line.Has("decode") {
			decoded, err := base64.StdEncoding.DecodeString(text)
			if p.Print(string(decoded)); err != nil {
				p.Fatal(1, "invalid input")
			}
			return
		}
		encoded, width := base64.StdEncoding.EncodeToString([]byte(text)), line.Int("wrap", 76)
		if width <= 0 {
			p.Print(encoded)
			return
		}
		for row := range slices.Chunk([]byte(encoded), width) {
			p.Printf("%s\n", row)
		}
	})
}

func checksum(newHash func() hash.Hash) userland.Program {
	return func(p *userland.Process) int {
		return eachInput(p, flags.Parse(p, "").Args, func(name string, in userland.File) {
			sum := newHash()
			copyAll(p, sum, in)
			p.Printf("%x  %s\n", sum.Sum(nil), name)
		})
	}
}
