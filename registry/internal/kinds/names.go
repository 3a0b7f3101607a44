package kinds

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// form returns what is wrong with the spelling of a string.
type form = func(string) []string

var (
	dnsLabel     form = validation.IsDNS1123Label     // web-1
	dnsSubdomain form = validation.IsDNS1123Subdomain // web-1.example.com
	labelKey     form = content.IsLabelKey            // example.com/Web_1
	labelValue   form = content.IsLabelValue          // Web_1
	dataKey      form = validation.IsConfigMapKey     // .web_1.conf
	pathSegment  form = content.IsPathSegmentName     // system:web
)

// anyPathSegment allows every name that can stand in a URL, such as system:controller:job-controller.
func anyPathSegment(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return pathSegment(name)
}

func atMost(length int) form {
	return func(s string) []string {
		if len(s) > length {
			return []string{validation.MaxLenError(length)}
		}
		return nil
	}
}

// hostPattern is a host's name, which may begin with "*.".
func hostPattern(host string) []string {
	if strings.Contains(host, "*") {
		return validation.IsWildcardDNS1123Subdomain(host)
	}
	return dnsSubdomain(host)
}

// descendingPath is a file's path that never climbs.
func descendingPath(p string) []string {
	if slices.Contains(strings.Split(p, "/"), "..") {
		return []string{"must not contain '..'"}
	}
	return nil
}

// innerPath is a file's path that stays inside the folder where it starts.
func innerPath(p string) []string {
	if path.IsAbs(p) {
		return append([]string{"must be a relative path"}, descendingPath(p)...)
	}
	return descendingPath(p)
}

// projectedPath is an innerPath that keeps clear of the names that the kubelet uses to swap a volume's files.
func projectedPath(p string) []string {
	if problems := innerPath(p); len(problems) > 0 || !strings.HasPrefix(p, "..") {
		return problems
	}
	return []string{"must not start with '..'"}
}

func orWildcard(form form) form {
	return func(s string) []string {
		if s == "*" {
			return nil
		}
		return form(s)
	}
}

// urlPattern is the path of a URL, which may end in "/*".
func urlPattern(p string) []string {
	if !path.IsAbs(p) || strings.Contains(p, "//") || strings.ContainsAny(strings.TrimSuffix(p, "/*"), "* ") {
		return []string{"must be a path such as /healthz, with a wildcard only as its last part"}
	}
	return nil
}

// formNamed returns the form that a row in schemas/rules means by format=NAME.
func formNamed(name string) form {
	switch name {
	case "dnsLabel":
		return dnsLabel
	case "dnsSubdomain":
		return dnsSubdomain
	case "labelKey":
		return labelKey
	case "labelValue":
		return labelValue
	case "dataKey":
		return dataKey
	case "pathSegment":
		return pathSegment
	case "descendingPath":
		return descendingPath
	case "innerPath":
		return innerPath
	case "projectedPath":
		return projectedPath
	case "portName":
		return validation.IsValidPortName
	case "credentialSpec":
		return credentialSpec
	case "windowsUser":
		return windowsUser
	}
	panic("there is no format called " + name)
}
