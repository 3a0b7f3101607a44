package terminal

import (
	"strings"
	"testing"
)

func TestControlCharactersBecomeText(t *testing.T) {
	for text, want := range map[string]string{
		"café 日本\n\tnext":     "café 日本\n\tnext",
		"\x1b]0;title\a":      `\x1b]0;title\a`,
		"over\rwritten":       `over\rwritten`,
		"\u009b2J \u202egnp.": `\u009b2J \u202egnp.`,
		"\x9b2J":              "\ufffd2J",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestACellCannotForgeARowOrAColumn(t *testing.T) {
	var got strings.Builder
	err := Table(&got, [][]string{{"NAME", "STATE"}, {"a\tb\nc", "up"}})
	if want := "NAME      STATE\n" + `a\tb\nc   up` + "\n"; err != nil || got.String() != want {
		t.Errorf("the table is %q with error %v, want %q", got.String(), err, want)
	}
}
