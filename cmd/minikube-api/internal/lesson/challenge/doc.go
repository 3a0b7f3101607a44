// Package challenge hands a learner a broken cluster, and judges what they make of it.
//
// A Challenge is a lesson whose headings give its parts their roles. An Attempt is a cluster on which its set-up
// has been played, and all three uses are made of those:
//
//	                          ┌─► Session   a learner's commands, from a prompt or any terminal; an Exam is several
//	Challenge ──► Attempt ────┼─► Verify    no answer, each solution and each wrong answer
//	                          └─► Grade     each learner's script
//
// Set-up and checks share a shell that the learner never sees, so a check can compare with what the set-up noted.
// The format is described in docs/challenges.md.
//
// Kubernetes has no counterpart; its certification exams are the model.
//
// Left out: secrecy. Whoever has a challenge has its solution, and a graded script runs with the teacher's rights.
package challenge
