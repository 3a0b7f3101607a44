package explore

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An expectation is a difference that the user has said is no finding.
type expectation struct{ kind, name, field string }

var expectationPattern = regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9]*)(?:/([\w*.-]+))?(?::(\S+))?$`)

func parseExpectation(text string) (expectation, error) {
	found := expectationPattern.FindStringSubmatch(text)
	if found == nil {
		return expectation{}, fmt.Errorf("an expected difference is KIND[/NAME][:FIELD], as in Widget/web-*:status.restarts, not %q", text)
	}
	return expectation{found[1], found[2], found[3]}, nil
}

// isExpected reports whether a field may differ or, if that is empty, everything about an object.
func isExpected(all []expectation, i id, field string) bool {
	return slices.ContainsFunc(all, func(e expectation) bool {
		named, _ := path.Match(e.name, path.Base(i.name))
		rest, within := strings.CutPrefix(field, e.field)
		return (e.kind == "*" || strings.EqualFold(e.kind, i.kind)) && (e.name == "" || named) &&
			within && (e.field == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}
