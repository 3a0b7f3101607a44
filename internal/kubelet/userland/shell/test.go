package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/regex"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

var (
	unaryTests  = strings.Fields("-n -z -t -e -f -d -s -r -w -x -L -h -c -b -p -S -g -u -k -O -G -v")
	binaryTests = strings.Fields("= == != < > -eq -ne -lt -le -gt -ge -nt -ot -ef")
)

func (sh *shell) bracket(args []string) int {
	if len(args) == 0 || args[len(args)-1] != "]" {
		return sh.fail(2, "[: missing ]")
	}
	return sh.test(args[:len(args)-1])
}

func (sh *shell) test(args []string) int {
	if len(args) > maxDepth {
		return sh.fail(2, "test: too many arguments")
	}
	t := tester{sh: sh, args: args}
	result := len(args) > 0 && t.or()
	if t.err == nil && len(t.args) > 0 {
		t.err = fmt.Errorf("%s: unexpected operand", t.args[0])
	}
	if t.err != nil {
		return sh.fail(2, "test: %v", t.err)
	}
	return statusOf(result)
}

// A tester evaluates the arguments of test by recursive descent.
type tester struct {
	sh   *shell
	args []string
	err  error
}

func (t *tester) take(word string) bool {
	found := len(t.args) > 0 && t.args[0] == word
	if found {
		t.args = t.args[1:]
	}
	return found
}

func (t *tester) or() bool {
	result := t.and()
	for t.take("-o") {
		result = t.and() || result
	}
	return result
}

func (t *tester) and() bool {
	result := t.primary()
	for t.take("-a") {
		result = t.primary() && result
	}
	return result
}

func (t *tester) primary() bool {
	switch args := t.args; {
	case len(args) == 0:
		t.err = errors.New("argument expected")
		return false
	case len(args) > 2 && slices.Contains(binaryTests, args[1]) && (args[1] != "==" || t.sh.dialect != Dash):
		t.args = args[3:]
		result, err := t.sh.compare(args[0], args[1], args[2])
		t.err = cmp.Or(t.err, err)
		return result
	case len(args) > 1 && t.take("!"):
		return !t.primary()
	case len(args) > 1 && t.take("("):
		result := t.or()
		if !t.take(")") {
			t.err = errors.New("closing paren expected")
		}
		return result
	case len(args) > 1 && slices.Contains(unaryTests, args[0]):
		t.args = args[2:]
		return t.sh.examine(args[0], args[1])
	default:
		t.args = args[1:]
		return args[0] != ""
	}
}

func (sh *shell) compare(left, op, right string) (bool, error) {
	switch op {
	case "=", "==":
		return left == right, nil
	case "!=":
		return left != right, nil
	case "<":
		return left < right, nil
	case ">":
		return left > right, nil
	case "-nt", "-ot":
		a, _ := sh.p.FS.Stat(left) // A missing file is the oldest.
		b, _ := sh.p.FS.Stat(right)
		return op == "-nt" && a.Modified.After(b.Modified) || op == "-ot" && a.Modified.Before(b.Modified), nil
	case "-ef":
		sh.refuse("test -ef")
	}
	a, errLeft := strconv.ParseInt(strings.TrimSpace(left), 10, 64)
	b, errRight := strconv.ParseInt(strings.TrimSpace(right), 10, 64)
	if errLeft != nil || errRight != nil {
		return false, fmt.Errorf("%s %s %s: bad number", left, op, right)
	}
	return map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}[op], nil
}

var (
	permissionTests = map[string]vfs.Permission{"-r": vfs.Read, "-w": vfs.Write, "-x": vfs.Execute}
	modeTests       = map[string]fs.FileMode{
		"-d": fs.ModeDir, "-c": fs.ModeDevice, "-p": fs.ModeNamedPipe, "-S": fs.ModeSocket, "-b": fs.ModeIrregular,
		"-g": fs.ModeSetgid, "-u": fs.ModeSetuid, "-k": fs.ModeSticky,
	}
)

func (sh *shell) examine(op, operand string) bool {
	switch op {
	case "-n", "-z":
		return (operand == "") == (op == "-z")
	case "-v":
		return sh.lookup(operand).IsSet()
	case "-t":
		fd, ok := descriptor(operand)
		return ok && sh.p.File(fd).IsTerminal()
	case "-L", "-h":
		info, _ := sh.p.FS.Lstat(operand)
		return info.Target != ""
	}
	info, err := sh.p.FS.Stat(operand)
	switch {
	case errors.Is(err, vfs.ErrNotSimulated):
		sh.refuse(operand)
	case err != nil:
	case permissionTests[op] != 0:
		return sh.p.FS.Access(operand, permissionTests[op]) == nil
	case modeTests[op] != 0:
		return info.Mode&modeTests[op] != 0
	case op == "-f":
		return info.Mode.IsRegular()
	case op == "-s":
		return info.Size > 0
	case op == "-e":
		return true
	default:
		sh.refuse("test " + op)
	}
	return false
}

// testExpr evaluates what is in [[ ]].
func (sh *shell) testExpr(expr syntax.TestExpr) bool {
	switch expr := expr.(type) {
	case *syntax.ParenTest:
		return sh.testExpr(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return !sh.testExpr(expr.X)
		}
		return sh.examine(expr.Op.String(), sh.literal(asWord(expr.X)))
	case *syntax.BinaryTest:
		return sh.binaryTest(expr)
	}
	return sh.literal(asWord(expr)) != ""
}

func asWord(expr syntax.TestExpr) *syntax.Word {
	if word, ok := expr.(*syntax.Word); ok {
		return word
	}
	return new(syntax.Word)
}

func (sh *shell) binaryTest(expr *syntax.BinaryTest) bool {
	switch expr.Op {
	case syntax.AndTest:
		return sh.testExpr(expr.X) && sh.testExpr(expr.Y)
	case syntax.OrTest:
		return sh.testExpr(expr.X) || sh.testExpr(expr.Y)
	}
	left, right, op := sh.literal(asWord(expr.X)), asWord(expr.Y), expr.Op.String()
	switch expr.Op {
	case syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch:
		return sh.matches(right, left) == (expr.Op != syntax.TsNoMatch)
	case syntax.TsReMatch:
		return sh.matchesRegexp(right, left)
	case syntax.TsEql, syntax.TsNeq, syntax.TsLss, syntax.TsLeq, syntax.TsGtr, syntax.TsGeq:
		result, _ := sh.compare(strconv.Itoa(sh.arithmetic(quoted(left))), op, strconv.Itoa(sh.arithmetic(right))) // They are numbers.
		return result
	}
	result, _ := sh.compare(left, op, sh.literal(right)) // Only numbers can be bad.
	return result
}

func quoted(s string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: s}}}
}

func (sh *shell) matchesRegexp(word *syntax.Word, subject string) bool {
	var expr string
	for _, part := range word.Parts {
		piece := sh.literal(&syntax.Word{Parts: []syntax.WordPart{part}})
		sh.keep(len(piece))
		switch part := part.(type) {
		case *syntax.Lit:
			expr += part.Value
		case *syntax.SglQuoted, *syntax.DblQuoted:
			expr += regexp.QuoteMeta(piece)
		default:
			expr += piece
		}
	}
	re, err := regex.Compile(sh.p, expr)
	if err != nil {
		sh.fatal("%v", err)
		return false
	}
	groups := re.Find(subject)
	sh.setArray("BASH_REMATCH", groups)
	return groups != nil
}
