package programs

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

func wc(p *userland.Process) int {
	line := flags.Parse(p, "l|lines w|words c|bytes")
	columns := slices.DeleteFunc([]string{"lines", "words", "bytes"}, func(column string) bool {
		return !line.Has(column) && (line.Has("lines") || line.Has("words") || line.Has("bytes"))
	})
	show := func(counts map[string]int, name string) {
		format := "%d"
		if len(columns) > 1 || len(line.Args) > 1 {
			format = worded(p, "%9d", "%7d")
		}
		var cells []string
		for _, column := range columns {
			cells = append(cells, fmt.Sprintf(format, counts[column]))
		}
		p.Print(strings.TrimSuffix(strings.Join(append(cells, name), " "), " -") + "\n")
	}
	total := map[string]int{}
	status := eachInput(p, line.Args, func(name string, in userland.File) {
		counter := wordCounter{counts: map[string]int{}}
		copyAll(p, &counter, in)
		show(counter.counts, name)
		for column, n := range counter.counts {
			total[column] += n
		}
	})
	if len(line.Args) > 1 {
		show(total, "total")
	}
	return status
}

type wordCounter struct {
	counts map[string]int
	inWord bool
}

func (w *wordCounter) Write(b []byte) (int, error) {
	w.counts["bytes"] += len(b)
	w.counts["lines"] += bytes.Count(b, []byte("\n"))
	for _, c := range b {
		isSpace := c == ' ' || c >= '\t' && c <= '\r'
		if !isSpace && !w.inWord {
			w.counts["words"]++
		}
		w.inWord = !isSpace
	}
	return len(b), nil
}

func cut(p *userland.Process) int {
	line := flags.Parse(p, "d|delimiter= f|fields= c|characters=")
	delimiter, list := line.String("delimiter", "\t"), line.String("fields", "")
	if line.Has("characters") {
		delimiter, list = "", line.String("characters", "")
	}
	if list == "" {
		return p.Fail(1, "expected a list of characters or fields")
	}
	var ranges [][2]int
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		ranges = append(ranges, [2]int{flags.Int(p, cmp.Or(from, "1")), flags.Int(p, cmp.Or(to, strconv.Itoa(math.MaxInt)))})
	}
	return eachLine(p, line.Args, func(text string) {
		var kept []byte
		n := 0
		for field := range strings.SplitSeq(text, delimiter) {
			p.Work(len(ranges) >> 8)
			n++
			if !strings.Contains(text, delimiter) || slices.ContainsFunc(ranges, func(r [2]int) bool { return r[0] <= n && n <= r[1] }) {
				kept = append(kept, field+delimiter...)
			}
		}
		p.Print(strings.TrimSuffix(string(kept), delimiter) + "\n")
	})
}

func rev(p *userland.Process) int {
	return eachInput(p, flags.Parse(p, "").Args, func(_ string, in userland.File) {
		for line := range lines(p, in) {
			text := strings.TrimSuffix(line, "\n")
			runes := []rune(text)
			slices.Reverse(runes)
			p.Print(string(runes) + line[len(text):])
		}
	})
}

var leadingNumber = regexp.MustCompile(`^\s*-?\d+(\.\d+)?`)

func sortLines(p *userland.Process) int {
	type row struct {
		text   string
		number float64
	}
	line := flags.Parse(p, "r|reverse n|numeric-sort u|unique")
	var rows []row
	status := eachLine(p, line.Args, func(text string) {
		p.Allocate(len(text) + 48)
		r := row{text: text}
		if line.Has("numeric-sort") {
			r.number, _ = strconv.ParseFloat(strings.TrimSpace(leadingNumber.FindString(text)), 64) // Other text counts as 0.
		}
		rows = append(rows, r)
	})
	slices.SortFunc(rows, func(a, b row) int {
		p.Work(0)
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text))
	})
	if line.Has("unique") {
		rows = slices.Compact(rows)
	}
	if line.Has("reverse") {
		slices.Reverse(rows)
	}
	for _, r := range rows {
		p.Print(r.text + "\n")
	}
	return status
}

func uniq(p *userland.Process) int {
	line := flags.Parse(p, "c|count")
	if len(line.Args) > 1 {
		p.Refuse("with an output file")
	}
	previous, count := "", 0
	flush := func() {
		if count > 0 && line.Has("count") {
			p.Printf("%7d ", count)
		}
		if count > 0 {
			p.Print(previous + "\n")
		}
	}
	status := eachLine(p, line.Args, func(text string) {
		if text != previous {
			flush()
			previous, count = text, 0
		}
		count++
	})
	flush()
	return status
}

var variableReference = regexp.MustCompile(`\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\}`)

func envsubst(p *userland.Process) int {
	line := flags.Parse(p, "")
	name := func(reference string) string { return strings.Trim(reference, "${}") }
	only := variableReference.FindAllString(strings.Join(line.Args, " "), -1)
	for text := range lines(p, p.Stdin()) {
		p.Print(variableReference.ReplaceAllStringFunc(text, func(reference string) string {
			p.Work(1)
			if len(line.Args) > 0 && !slices.ContainsFunc(only, func(r string) bool { return name(r) == name(reference) }) {
				return reference
			}
			value := p.Getenv(name(reference))
			p.Allocate(len(value))
			return value
		}))
	}
	return 0
}
