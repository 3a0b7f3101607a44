// Package manifest reads Kubernetes objects from files, and applies them as kubectl apply does.
//
// Applying compares three versions of an object. The file says what to set. The file as it was last applied,
// which the object keeps in an annotation, says what to remove. Whatever else the live object has belongs to
// somebody else, and stays:
//
//	last applied ─┐
//	file ─────────┼──► patch ──► API server
//	live ─────────┘
//
// Its counterparts are k8s.io/cli-runtime/pkg/resource and k8s.io/kubectl/pkg/cmd/apply, which are too heavy
// to link into every test.
//
// Left out: URLs and pruning. Package project adds kustomize.
package manifest
