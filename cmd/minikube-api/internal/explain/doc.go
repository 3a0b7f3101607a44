// Package explain explains what kubectl apply would do, field by field.
//
// A file cannot say what to remove: a field that it lacks may have been dropped by its author, or set by somebody
// else. The two sorts of apply differ in how they tell which.
//
//	client-side   the object keeps the last file that was applied; what was in that, and is not in this, goes
//	server-side   the object keeps an owner for each field; what only this writer owned, and now leaves out, goes
//
// The result is not worked out here. It is the server's answer to a dry run, so it has the defaults and the webhooks'
// changes in it. This package lays that beside the other versions of the object, and names the rule behind each field.
//
// Its counterpart is kubectl diff, which shows what changes but not why.
//
// Left out: pruning, subresources, and objects that depend on an earlier one in the same file, such as their namespace.
package explain
