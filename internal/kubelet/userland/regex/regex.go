// Package regex matches a user's regular expressions at a bounded cost. A match cannot be interrupted,
// and may take the size of the expression times the length of the text, so one that is too large is refused.
package regex

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

const (
	maxSource       = 1024
	maxInstructions = 4096
	maxWork         = 1 << 25
)

// A Regexp is an expression that a process matches.
type Regexp struct {
	process *userland.Process
	re      *regexp.Regexp
	size    int
}

// Compile reads an expression in Go's syntax, which includes POSIX's extended one.
func Compile(p *userland.Process, expr string) (*Regexp, error) {
	if len(expr) > maxSource {
		p.Refuse("with so long a pattern")
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok && invalid.Code == syntax.ErrInvalidEscape {
		p.Refuse("with " + invalid.Expr + " in a pattern")
	}
	if err != nil {
		return nil, err
	}
	size := instructions(tree)
	if size > maxInstructions {
		p.Refuse("with so large a pattern")
	}
	p.Work(size / 16)
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	re.Longest()
	return &Regexp{p, re, size}, nil
}

func instructions(tree *syntax.Regexp) int {
	size := 1 + len(tree.Rune)/2
	for _, sub := range tree.Sub {
		size += instructions(sub)
	}
	return size * max(1, tree.Min, tree.Max)
}

// FromBasic converts one of POSIX's basic expressions, in which (){}|+? are special only after a backslash.
func FromBasic(expr string) string {
	if len(expr) > maxSource {
		return expr // for Compile to refuse
	}
	var out strings.Builder
	for i := 0; i < len(expr); i++ {
		switch c := expr[i]; {
		case c == '[':
			end := i + len(bracket.FindString(expr[i:]))
			out.WriteString(strings.ReplaceAll(expr[i:max(end, i+1)], `\`, `\\`))
			i = max(i, end-1)
		case c == '\\' && i+1 < len(expr):
			i++
			switch escaped := expr[i : i+1]; {
			case strings.ContainsAny(escaped, "<>"):
				out.WriteString(`\b`)
			case strings.ContainsAny(escaped, "(){}|+?"):
				out.WriteString(escaped)
			default:
				out.WriteString(expr[i-1 : i+1])
			}
		case strings.ContainsAny(expr[i:i+1], "(){}|+?") || isOrdinary(expr[:i], c, expr[i+1:]):
			out.WriteString(`\` + expr[i:i+1])
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// isOrdinary reports whether a character is in a place where a basic expression gives it no meaning.
func isOrdinary(before string, c byte, after string) bool {
	atStart := before == "" || strings.HasSuffix(before, `\(`) || strings.HasSuffix(before, `\|`)
	atEnd := after == "" || strings.HasPrefix(after, `\)`) || strings.HasPrefix(after, `\|`)
	return c == '*' && atStart || c == '^' && !atStart || c == '$' && !atEnd
}

var bracket = regexp.MustCompile(`^\[\^?\]?(\[:\w+:\]|[^\]])*\]`)

// afford returns how many times the text may be scanned.
func (r *Regexp) afford(text string) int {
	work := int64(r.size) * int64(len(text)+1)
	if work > maxWork {
		r.process.Refuse("with so large a pattern on so long a text")
	}
	r.process.Work(1 + int(work>>7))
	return int(maxWork / work)
}

// Match reports whether the text holds a match.
func (r *Regexp) Match(text string) bool {
	r.afford(text)
	return r.re.MatchString(text)
}

// Find returns the first match and its groups, or nil.
func (r *Regexp) Find(text string) []string {
	r.afford(text)
	return r.re.FindStringSubmatch(text)
}

// FindAll returns where each match and its groups start and end.
func (r *Regexp) FindAll(text string) [][]int {
	limit := r.afford(text) + 1
	found := r.re.FindAllStringSubmatchIndex(text, limit)
	if len(found) == limit {
		r.process.Refuse("with so many matches in so long a text")
	}
	return found
}
