// Package schemas holds, as data, what is known of each field of each built-in type. The Go structs
// alone would not do. They come from a later release than the one that we answer as, and whether
// a list is merged by key, or a field is required, is written only in their comments.
//
//	kube-apiserver ──record──► models.txt   the fields that the release has, and how they merge
//	                           gates.txt    its feature gates that are closed
//	                               │
//	k8s.io/api ───go generate──► rules/declared.txt   what the fields declare about themselves
//	                             rules/*.txt          what we have learned from the real server
//
// None of it names a Go identifier, so it outlasts any version of the library: a field that is not in
// models.txt does not exist, however many the structs gain. Nothing is read until it is asked for.
//
// A file of rules has a model's name at the margin, and below it a row for each field:
//
//	core.v1.ISCSIVolumeSource
//		lun             min=0 max=255
//		iscsiInterface  default="default"
//
// Two rules hold wherever the type is found:
//
//	default=JSON   fills in the field if it is absent
//	closed         the field is behind a closed feature gate, and a write drops it
//
// The others hold where a kind asks for them, since Kubernetes checks a type in one place and not in another:
//
//	required       not absent, blank, zero or empty
//	enum=A,B       one of these
//	format=NAME    spelled as a name, a path or the like; formNamed in package kinds lists them
//	min=N  max=N   a number's bounds
//	maxLength=N    a string's
//	maxItems=N     a list's or a map's
//	unique         a list has no item twice
//	nested         the rules of the struct in this field, or of each in this list, hold too
//	evenBlank      a blank string is checked like any other; without this it counts as absent
//	immutable      an update may not change it
//
// A rule for a string or a number holds for each item of a list of them. A rule replaces a declared one of the
// same name, and -RULE strikes out a declared one that the real server does not enforce.
//
// Its counterparts in Kubernetes are pkg/generated/openapi and declarative validation.
//
// Left out: descriptions, which the Go types carry, and paths. Package kinds adds both.
package schemas

//go:generate go run ./declared
