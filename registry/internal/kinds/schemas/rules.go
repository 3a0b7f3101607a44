package schemas

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// ModelPrefix is what the files of rules leave out of a model's name.
const ModelPrefix = "io.k8s.api."

// Rules are one field's, each with its bound if it has one.
type Rules map[string]string

//go:embed rules/*.txt
var ruleFiles embed.FS

// rows holds the unparsed rows of each model, the declared ones first.
var rows = sync.OnceValue(func() map[string][]string {
	const declared = "rules/declared.txt"
	names, _ := fs.Glob(ruleFiles, "rules/*.txt") // Embedded files cannot fail to be read.
	names = slices.DeleteFunc(names, func(name string) bool { return name == declared })
	byModel := map[string][]string{}
	for _, name := range slices.Insert(names, 0, declared) {
		text, _ := ruleFiles.ReadFile(name)
		var model string
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			switch row := strings.TrimSpace(line); {
			case row == "":
			case strings.HasPrefix(line, "\t"):
				byModel[model] = append(byModel[model], row)
			default:
				model = ModelPrefix + row
			}
		}
	}
	return byModel
})

// RulesOf returns the rules of a model's fields, by the field's name.
func RulesOf(model string) map[string]Rules {
	byField := map[string]Rules{}
	for _, row := range rows()[model] {
		words := strings.Fields(row)
		field := words[0]
		if byField[field] == nil {
			byField[field] = Rules{}
		}
		for _, word := range words[1:] {
			rule, bound, _ := strings.Cut(word, "=")
			if struck, found := strings.CutPrefix(rule, "-"); found {
				delete(byField[field], struck)
			} else {
				byField[field][rule] = bound
			}
		}
	}
	return byField
}
