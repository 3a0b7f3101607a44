package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

const widestCell = 40

// Table returns, for each plan, a heading, a row for each field and a verdict.
func Table(plans []Plan, options Options) (rows [][]string) {
	for i, plan := range plans {
		if i > 0 {
			rows = append(rows, nil)
		}
		heading := []string{"FIELD", "LAST APPLIED", "LIVE", "FILE", "RESULT", "REASON"}
		if options.ServerSide {
			heading[1] = "OWNERS"
		}
		if plan.Conflicts > 0 {
			heading[4] = "IF FORCED"
		}
		rows = append(rows, heading)
		for _, f := range plan.Fields {
			row := []string{f.Path, cell(f.LastApplied), cell(f.Live), cell(f.File), cell(f.Result), f.Reason}
			if options.ServerSide {
				row[1] = cmp.Or(strings.Join(f.Owners, ","), "-")
			}
			rows = append(rows, row)
		}
		rows = append(rows, []string{plan.Object + ": " + plan.verdict()})
	}
	return rows
}

func cell(value json.RawMessage) string {
	if text := []rune(string(value)); len(text) > widestCell {
		return string(text[:widestCell-1]) + "…"
	}
	return cmp.Or(string(value), "-")
}

func (p Plan) verdict() string {
	changes := 0
	for _, f := range p.Fields {
		if !same(f.Live, f.Result) {
			changes++
		}
	}
	switch {
	case p.Conflicts > 0:
		return "apply would be refused over " + fields(p.Conflicts) + ", unless it has --force-conflicts"
	case !p.Exists:
		return "apply would create it"
	default:
		return "apply would change " + fields(changes)
	}
}

func fields(n int) string {
	if n == 1 {
		return "1 field"
	}
	return fmt.Sprint(n, " fields")
}
