package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (sh *shell) elements(name string) []string {
	v := sh.variables[name]
	if v.Kind == expand.String {
		return []string{v.Str}
	}
	return slices.Clone(v.List) // Subshells share it.
}

func (sh *shell) setArray(name string, list []string) {
	sh.update(name, expand.Variable{Set: true, Kind: expand.Indexed, List: list})
}

func (sh *shell) assignArray(a *syntax.Assign) {
	var list []string
	if a.Append {
		list = sh.elements(a.Name.Value)
	}
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			sh.refuse("an array with gaps or keys")
			return
		}
		for _, field := range sh.fields([]*syntax.Word{element.Value}) {
			list = append(list, strings.Clone(field))
		}
	}
	sh.setArray(a.Name.Value, list)
}

func (sh *shell) assignElement(a *syntax.Assign, value string) {
	i := sh.arithmetic(a.Index)
	list := sh.elements(a.Name.Value)
	if i < 0 || i > len(list) || a.Append || sh.dialect != Bash {
		sh.refuse("this assignment to an array")
		return
	}
	sh.setArray(a.Name.Value, slices.Replace(list, i, min(i+1, len(list)), strings.Clone(value)))
}
