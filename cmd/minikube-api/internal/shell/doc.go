// Package shell is the Bash-like shell that lessons run in, and the prompt at which a learner types into it.
//
//	a lesson's command ──► Shell.Run ───► no input; its output is collected, to be checked
//	a learner's line ────► Prompt.Run ──► the terminal itself, so that an editor or a pager works
//
// Both go through one interpreter, so each sees the other's variables, functions and jobs.
//
// Kubernetes has no counterpart. The interpreter is mvdan.cc/sh, and the line editor is liner.
//
// Left out: job control. Ctrl-Z suspends this whole program, and the cluster with it.
package shell
