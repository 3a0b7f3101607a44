package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (sh *shell) ifClause(clause *syntax.IfClause, last bool) {
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 || sh.holds(clause.Cond...) || sh.jump != none {
			sh.list(clause.Then, last)
			return
		}
	}
	sh.status = 0
}

// loop runs body for as long as next allows.
func (sh *shell) loop(body []*syntax.Stmt, next func() bool) {
	sh.loops++
	status := 0
	for more := true; more; {
		sh.p.Work(1)
		if more = next(); more && sh.jump == none {
			sh.list(body, false)
			status = sh.status
		}
		if sh.jump == breaking || sh.jump == continuing {
			more = sh.jump == continuing
			if sh.levels--; sh.levels == 0 {
				sh.jump = none
			}
		}
		more = more && sh.jump == none
	}
	if sh.loops--; sh.jump == none {
		sh.status = status
	}
}

func (sh *shell) forClause(clause *syntax.ForClause) {
	if clause.Select {
		sh.refuse("the shell's select")
		return
	}
	switch head := clause.Loop.(type) {
	case *syntax.WordIter:
		items := sh.params
		if head.InPos.IsValid() {
			items = sh.fields(head.Items)
		}
		sh.loop(clause.Do, func() bool {
			if len(items) == 0 {
				return false
			}
			sh.set(head.Name.Value, items[0])
			items = items[1:]
			return true
		})
	case *syntax.CStyleLoop:
		step := head.Init
		sh.loop(clause.Do, func() bool {
			sh.arithmetic(step)
			step = head.Post
			return head.Cond == nil || sh.arithmetic(head.Cond) != 0
		})
	}
}

func (sh *shell) caseClause(clause *syntax.CaseClause, last bool) {
	word := sh.literal(clause.Word)
	for _, item := range clause.Items {
		if !slices.ContainsFunc(item.Patterns, func(pattern *syntax.Word) bool { return sh.matches(pattern, word) }) {
			continue
		}
		if item.Op != syntax.Break {
			sh.refuse("the shell's " + strings.TrimSpace(item.Op.String()))
		}
		if len(item.Stmts) > 0 {
			sh.list(item.Stmts, last)
			return
		}
		break
	}
	if sh.jump == none {
		sh.status = 0
	}
}
