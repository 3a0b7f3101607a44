package shell

import (
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// operandName is a variable that no script can name.
const operandName = "operand "

// guardOperands lets an expansion see the operands of ${name%pattern} and ${name/pattern/replacement}
// before the library uses them. A match takes the pattern's length times the value's and cannot be
// interrupted, and a replacement multiplies a value's size. The library has no hook there, so each
// operand becomes a substitution that expands the real one, followed by a variable that yields it.
// Such a substitution is known by having no position, and has TempFile set if it is for a pattern.
func guardOperands(stmt *syntax.Stmt) {
	var operands []*syntax.CmdSubst
	var words []*syntax.Word
	guard := func(word *syntax.Word, isPattern bool) {
		if word != nil {
			original := &syntax.CallExpr{Args: []*syntax.Word{{Parts: word.Parts}}}
			operands = append(operands, &syntax.CmdSubst{TempFile: isPattern, Stmts: []*syntax.Stmt{{Cmd: original}}})
			words = append(words, word)
		}
	}
	for node := range syntax.Preorder(stmt) {
		switch param, ok := node.(*syntax.ParamExp); {
		case ok && param.Repl != nil:
			guard(param.Repl.Orig, true)
			guard(param.Repl.With, false)
		case ok && param.Exp != nil && takesPattern(param.Exp.Op):
			guard(param.Exp.Word, true)
		}
	}
	for i, word := range words {
		word.Parts = []syntax.WordPart{operands[i], &syntax.ParamExp{Param: &syntax.Lit{Value: operandName}}}
	}
}

func takesPattern(op syntax.ParExpOperator) bool {
	switch op {
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix,
		syntax.UpperFirst, syntax.UpperAll, syntax.LowerFirst, syntax.LowerAll:
		return true
	}
	return false
}

func (e *expansion) expandOperand(cmd *syntax.CmdSubst) (err error) {
	const maxProduct = 1 << 24
	word, isPattern := cmd.Stmts[0].Cmd.(*syntax.CallExpr).Args[0], cmd.TempFile
	subject := e.largest // The library has read the value by now.
	if isPattern {
		e.operand, err = expand.Pattern(&e.config, word)
	} else {
		e.operand, err = expand.Literal(&e.config, word)
	}
	product := int64(subject) * int64(len(e.operand))
	switch {
	case !isPattern:
		e.count(int(min(product, maxProduct)))
	case product > maxProduct:
		e.sh.p.Refuse("with so long a pattern on so long a value")
	}
	e.sh.p.Work(int(min(product, maxProduct) >> 7))
	return err
}
