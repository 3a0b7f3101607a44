package kinds

import "k8s.io/apimachinery/pkg/api/validate/content"

// anyPathSegment allows every name that can stand in a URL, such as system:controller:job-controller.
func anyPathSegment(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}
