package explore

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A state is what a run has done so far to the objects that it changed. All others are as in every run.
type state map[id]facts

// facts are about the objects that share an id.
type facts struct {
	net         int    // how many more there are than at the start
	terminating int    // how many of them wait for a finalizer
	is, was     fields // now, and before the run; empty if there is none
	finalizers  []string

	created, deleted [3]int // how often, by actor
	// touched is true if the controller or the workload changed one.
	touched bool
	// The fields that those two updated, and the fields that the cluster set by itself.
	ours, theirs map[string]bool
}

// stateOf sums up the changes to the end of a step.
func stateOf(changes []change, step int, n *names) state {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.step > step })
	s, aliases := state{}, n.aliases(changes)
	last, doomed := map[string]change{}, map[types.UID]bool{}
	for _, c := range changes {
		o := c.latest()
		i := n.of(o)
		f, known := s[i]
		if !known {
			f = facts{is: fields{}, was: fields{}, ours: map[string]bool{}, theirs: map[string]bool{}}
		}
		if _, seen := last[c.key]; !seen && c.before != nil {
			f.was.merge(c.before, aliases)
		}
		for _, path := range c.fields {
			if c.by == builtIn {
				f.theirs[aliases.Replace(path)] = true
			} else if c.before != nil {
				f.ours[aliases.Replace(path)] = true
			}
		}
		f.count(c, doomed)
		s[i], last[c.key] = f, c
	}
	for _, c := range last {
		if c.after == nil {
			continue
		}
		i := n.of(c.after)
		f := s[i]
		f.is.merge(c.after, aliases)
		if c.after.GetDeletionTimestamp() != nil {
			f.terminating, f.finalizers = f.terminating+1, c.after.GetFinalizers()
		}
		s[i] = f
	}
	return s
}

// count notes a create or a delete. doomed are the objects whose deletion has begun.
func (f *facts) count(c change, doomed map[types.UID]bool) {
	o := c.latest()
	f.touched = f.touched || c.by != builtIn
	// Any controller that has yet to hear of an owner's deletion may put back a child, and the garbage collector
	// removes it again. So what the controller does to such children is not held against it.
	orphan := c.by == controller && slices.ContainsFunc(o.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return doomed[owner.UID] })
	switch {
	case c.before == nil:
		f.net++
	case c.after == nil:
		f.net--
	}
	switch {
	case c.before == nil && orphan:
		doomed[o.GetUID()] = true // and so are its own children
	case c.before == nil:
		f.created[c.by]++
	case c.deletes():
		if doomed[o.GetUID()] = true; !orphan {
			f.deleted[c.by]++
		}
	}
}
