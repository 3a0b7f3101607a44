package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Parse differs from Bash in that a here-document must be closed, or in a lesson it would swallow the expectation.
func Parse(text string) (*syntax.File, error) {
	script, err := syntax.NewParser().Parse(strings.NewReader(text+"\n"), "")
	if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(script) {
		if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !r.ClosePos.IsValid() {
			return nil, syntax.ParseError{Pos: r.Pos(), Text: "this here-document is never closed", Incomplete: true}
		}
	}
	return script, nil
}

// Unfinished reports whether a shell would ask for another line, given what Parse made of the text.
func Unfinished(text string, err error) bool {
	backslashes := len(text) - len(strings.TrimRight(text, `\`))
	return syntax.IsIncomplete(err) || backslashes%2 == 1
}

// OneLine returns a command in the form that all its layouts share. Only a here-document or a quoted newline breaks it.
func OneLine(text string) string {
	script, err := Parse(text)
	if err != nil {
		return text
	}
	var line strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&line, script) // A Builder does not fail.
	return strings.TrimSpace(line.String())
}

// Quote makes one word of a text, for any POSIX shell.
func Quote(text string) string {
	if quoted, err := syntax.Quote(text, syntax.LangPOSIX); err == nil {
		return quoted
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" // It has control characters.
}

// StartsJobs reports whether any part of a script goes on in the background.
func StartsJobs(script *syntax.File) bool {
	for node := range syntax.Preorder(script) {
		if statement, ok := node.(*syntax.Stmt); ok && statement.Background {
			return true
		}
	}
	return false
}

// spellOutReads turns $(< file) into $(cat < file). If the file is missing, the interpreter would skip the whole
// command and call that success.
func spellOutReads(script *syntax.File) {
	for node := range syntax.Preorder(script) {
		if s, ok := node.(*syntax.CmdSubst); ok && len(s.Stmts) == 1 && s.Stmts[0].Cmd == nil {
			s.Stmts[0].Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "cat"}}}}}
		}
	}
}
