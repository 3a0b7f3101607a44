package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxScript = 256 << 10
	treeCost  = 32 // bytes of syntax tree for each of source
)

// parse returns the statements on the lines before the first error, which a real shell would run first.
func (sh *shell) parse(source string) (stmts []*syntax.Stmt, err error) {
	sh.p.Work(len(source) / 16)
	variant := syntax.LangBash
	if sh.dialect == Dash {
		variant = syntax.LangPOSIX
	}
	for stmt, err := range syntax.NewParser(syntax.Variant(variant)).StmtsSeq(strings.NewReader(source)) {
		if err == nil {
			err = checkNames(stmt)
		}
		if err == nil {
			stmts = append(stmts, stmt)
			continue
		}
		invalid, _ := errors.AsType[syntax.ParseError](err)
		for len(stmts) > 0 && stmts[len(stmts)-1].End().Line() >= invalid.Pos.Line() {
			stmts = stmts[:len(stmts)-1]
		}
		return stmts, err
	}
	return stmts, nil
}

// checkNames refuses a function without a name, which the parser lets through for zsh's sake.
func checkNames(stmt *syntax.Stmt) error {
	for node := range syntax.Preorder(stmt) {
		if f, ok := node.(*syntax.FuncDecl); ok && f.Name == nil {
			return syntax.ParseError{Pos: f.Pos(), Text: "a function needs a name"}
		}
	}
	return nil
}

// isComplete reports whether input can be run without a further line.
func (sh *shell) isComplete(source string) bool {
	if len(source) > maxScript {
		return true
	}
	stmts, err := sh.parse(source)
	complete := !syntax.IsIncomplete(err) && !strings.HasSuffix(strings.ReplaceAll(source, `\\`, ""), "\\\n")
	for _, stmt := range stmts {
		for node := range syntax.Preorder(stmt) {
			if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !r.ClosePos.IsValid() {
				complete = false
			}
		}
	}
	return complete
}

// evaluate runs a script. If last is set, the shell has nothing to do after it.
func (sh *shell) evaluate(source string, last bool) {
	if len(source) > maxScript {
		sh.refuse("a script of more than 256 KiB")
		return
	}
	sh.p.Allocate(len(source) * treeCost)
	defer sh.p.Free(len(source) * treeCost)
	stmts, err := sh.parse(source)
	for i, stmt := range stmts {
		if sh.dialect == Ash && needsBash(stmt) {
			stmts, err = stmts[:i], errors.New(`unexpected "("`)
			break
		}
		guardOperands(stmt)
	}
	sh.list(stmts, last && err == nil)
	if err != nil && sh.jump == none {
		sh.abandon(sh.fail(2, "syntax error: %v", err))
	}
}

// needsBash finds what BusyBox lacks of the syntax that it otherwise shares with Bash.
func needsBash(stmt *syntax.Stmt) bool {
	for node := range syntax.Preorder(stmt) {
		switch node.(type) {
		case *syntax.ArrayExpr, *syntax.CStyleLoop, *syntax.ArithmCmd:
			return true
		}
	}
	return false
}
