package shell

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	variableCost = 128
	maxVariable  = 1 << 20
	maxIFS       = 256 // Each byte of a value is looked up in it.
)

func text(s string) expand.Variable { return expand.Variable{Set: true, Kind: expand.String, Str: s} }

func number[N int | int64](n N) expand.Variable { return text(strconv.FormatInt(int64(n), 10)) }

func sizeOf(v expand.Variable) int {
	if !v.Declared() {
		return 0
	}
	size := variableCost + len(v.Str)
	for _, item := range v.List {
		size += len(item) + 16
	}
	return size
}

func (sh *shell) importEnvironment() {
	p := sh.p
	sh.set("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
	for _, pair := range p.Env {
		name, value, _ := strings.Cut(pair, "=")
		if sh.dialect != Dash || syntax.ValidName(name) { // Dash drops a name such as app.mode.
			sh.export(name, value)
		}
	}
	sh.set("IFS", " \t\n")
	sh.store("PPID", number(p.ParentPID()))
	sh.export("PWD", p.FS.Dir)
	if sh.dialect != Dash {
		level, _ := strconv.Atoi(sh.value("SHLVL")) // Anything else counts as 0.
		sh.export("SHLVL", strconv.Itoa(level+1))
	}
	if sh.dialect == Bash {
		sh.store("UID", number(p.FS.User.UID))
		sh.store("EUID", number(p.FS.User.UID))
		sh.set("BASH_VERSION", "5.2.37(1)-release")
	}
}

// environment is what a program is given.
func (sh *shell) environment() (env []string) {
	for name, v := range sh.variables {
		if v.Exported && v.IsSet() && v.Kind == expand.String {
			env = append(env, name+"="+v.Str)
		}
	}
	slices.Sort(env)
	return env
}

func (sh *shell) value(name string) string { return sh.variables[name].String() }

// lookup finds a variable or a special parameter.
func (sh *shell) lookup(name string) expand.Variable {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i <= len(sh.params) {
		if i == 0 {
			return text(sh.name)
		}
		return text(sh.params[i-1])
	}
	switch {
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: sh.params}
	case name == "#":
		return number(len(sh.params))
	case name == "?":
		return number(sh.status)
	case name == "$":
		return number(sh.pid)
	case name == "!" && sh.lastJob != 0:
		return number(sh.lastJob)
	case name == "-":
		return text(sh.optionLetters())
	case name == "RANDOM" && sh.dialect != Dash:
		return number(rand.IntN(1 << 15))
	case name == "SECONDS" && sh.dialect == Bash:
		started, _ := strconv.Atoi(sh.value(name))
		return number(started + int(sh.p.Now().Sub(sh.p.Started()).Seconds()))
	case name == "PIPESTATUS" && sh.dialect == Bash:
		sh.refuse("PIPESTATUS")
	}
	return sh.variables[name]
}

// store is the one place where a variable changes, so that all are counted.
func (sh *shell) store(name string, v expand.Variable) {
	cost := func(v expand.Variable) int { return sizeOf(v) + min(sizeOf(v), 1)*len(name) }
	if sizeOf(v) > maxVariable || name == "IFS" && len(v.String()) > maxIFS {
		sh.p.RunOutOfMemory()
	}
	sh.recount(cost(sh.variables[name]), cost(v))
	if !v.Declared() {
		delete(sh.variables, name)
		return
	}
	v.Str = strings.Clone(v.Str) // It may be a small part of a large string.
	sh.variables[name] = v
}

// recount notes that something which the shell keeps has changed its size.
func (sh *shell) recount(before, after int) {
	sh.held += after - before
	sh.p.Free(before)
	sh.p.Allocate(after)
}

// update is store for a script's assignment, which may be forbidden.
func (sh *shell) update(name string, v expand.Variable) {
	switch {
	case sh.jump == abandoning:
	case sh.variables[name].ReadOnly:
		sh.fatal("%s: is read only", name)
	default:
		v.Exported = v.Exported || sh.options["allexport"] && v.IsSet()
		sh.store(name, v)
	}
}

func (sh *shell) set(name, value string) {
	v := text(value)
	v.Exported = sh.variables[name].Exported
	sh.update(name, v)
}

func (sh *shell) export(name, value string) {
	sh.set(name, value)
	sh.mark(name, exported)
}

func exported(v *expand.Variable) { v.Exported = true }
func readOnly(v *expand.Variable) { v.ReadOnly = true }

func (sh *shell) mark(name string, attribute func(*expand.Variable)) {
	v := sh.variables[name]
	attribute(&v)
	sh.store(name, v)
}

// hide saves a variable for reveal to put back.
func (sh *shell) hide(name string, hidden map[string]expand.Variable) {
	if _, already := hidden[name]; !already {
		hidden[name] = sh.variables[name]
		sh.recount(0, len(name)+variableCost+sizeOf(hidden[name]))
	}
}

func (sh *shell) reveal(hidden map[string]expand.Variable) {
	for name, v := range hidden {
		sh.recount(len(name)+variableCost+sizeOf(v), 0)
		sh.store(name, v)
	}
}

func (sh *shell) assign(a *syntax.Assign) {
	name := a.Name.Value
	if a.Array != nil {
		sh.assignArray(a)
		return
	}
	value := expanded(sh, expand.AssignValue, a.Value)
	switch {
	case a.Index != nil:
		sh.assignElement(a, value)
	case a.Append:
		sh.set(name, sh.value(name)+value)
	default:
		sh.set(name, value)
	}
}
