// Package lesson runs Markdown pages that are also scripts and tests.
//
//	Parse ──► Lesson: prose, files, commands ──► Runner.Run ──► shell ──► a cluster of its own
//	                                                 │
//	              the page, as it happens ◄──────────┴──► Result ──► summary, JUnit
//
// A lesson's commands are what a learner would type, and the lines under each are what it must
// print. So a page cannot drift from the program: if a claim stops being true, the lesson fails.
// The format is described in docs/lessons.md.
//
// Kubernetes has no counterpart; Go's Example functions and cram's transcripts are the models.
//
// Left out: commands in a page that read from the terminal, such as kubectl edit. A learner can type those.
package lesson
