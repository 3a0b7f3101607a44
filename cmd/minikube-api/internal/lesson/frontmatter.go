package lesson

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// cutFrontMatter reads the settings at the top, and blanks their lines so that the rest keep their numbers.
func (l *Lesson) cutFrontMatter(lines []string) error {
	start := slices.IndexFunc(lines, func(line string) bool { return line != "" })
	if start < 0 || lines[start] != "---" {
		return nil
	}
	lines[start] = ""
	end := slices.Index(lines, "---")
	if end < 0 {
		return l.errorf(start+1, "the front matter that starts here needs a closing ---")
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")), &document); err != nil {
		return l.badYAML(start+2, err)
	}
	clear(lines[:end+1])
	if len(document.Content) == 0 {
		return nil
	}
	return l.setAll(document.Content[0])
}

var yamlComplaint = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func (l *Lesson) badYAML(line int, err error) error {
	if found := yamlComplaint.FindStringSubmatch(err.Error()); found != nil && found[1] != "" {
		line, _ = strconv.Atoi(found[1])
	}
	return l.errorf(line, "the front matter is not YAML: %s (a value with a colon in it needs quotes)",
		yamlComplaint.ReplaceAllString(err.Error(), ""))
}

func (l *Lesson) setAll(settings *yaml.Node) error {
	if settings.Kind != yaml.MappingNode {
		return l.errorf(settings.Line, "front matter is made of lines like \"title: My lesson\"")
	}
	seen, known := map[string]bool{}, settingKeys()
	for pair := range slices.Chunk(settings.Content, 2) {
		key, values := pair[0], pair[1:]
		if seen[key.Value] {
			return l.errorf(key.Line, "%s is set twice", key.Value)
		}
		seen[key.Value] = true
		if values[0].Kind == yaml.SequenceNode {
			values = values[0].Content
		}
		if !slices.Contains(known, key.Value) {
			if meant := resembled(key.Value, known); meant != "" {
				return l.errorf(key.Line, "unknown key %q; did you mean %s? A key that only describes the lesson needs a name less like it", key.Value, meant)
			}
			for _, value := range values {
				l.About[key.Value] = append(l.About[key.Value], value.Value)
			}
			continue
		}
		for _, value := range values {
			if err := l.set(key.Value, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Lesson) set(key string, value *yaml.Node) error {
	if value.Kind != yaml.ScalarNode || value.Value == "" {
		return l.errorf(value.Line, "%s needs a plain value", key)
	}
	switch key {
	case "title":
		l.Title = value.Value
	case "chapter":
		l.Chapter = value.Value
	case "order":
		if value.Decode(&l.Order) != nil {
			return l.errorf(value.Line, "order must be a whole number, not %q", value.Value)
		}
	case "cluster":
		if l.noCluster = value.Value == "none"; !l.noCluster {
			return l.errorf(value.Line, "cluster can only be none; give each flag a line of its own, like \"members: 5\"")
		}
	default:
		l.flags = append(l.flags, flag{line: value.Line, name: key, value: value.Value})
	}
	return nil
}
