package kubelet

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A Rule scripts containers as annotations on their Pods would, for Pods that somebody else makes.
// Of two that give the same setting, the later holds, and an annotation holds over both.
type Rule struct {
	// Image matches a container's image as it is written, with or without its tag. A * stands for any text.
	Image string `json:"image,omitempty"`
	// Selector matches a Pod's labels, as in app=db,tier!=cache.
	Selector string `json:"selector,omitempty"`
	// Settings are annotations without their prefix, such as "ready-delay": "2s".
	Settings map[string]string `json:"settings"`
}

// ParseRule reads a Rule such as image=postgres*,label=app=db,ready-delay=2s.
func ParseRule(text string) (Rule, error) {
	r := Rule{Settings: map[string]string{}}
	for part := range strings.SplitSeq(text, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(part), "="); {
		case value == "":
			return r, fmt.Errorf("%q is not NAME=VALUE, as in image=postgres*,label=app=db,ready-delay=2s", part)
		case name == "label":
			r.Selector = strings.TrimPrefix(r.Selector+","+value, ",")
		case name == "image" && r.Image != "", r.Settings[name] != "":
			return r, fmt.Errorf("%s is given twice in one rule", name)
		case name == "image":
			r.Image = value
		default:
			r.Settings[name] = value
		}
	}
	_, err := compile(r)
	return r, err
}

// A rule is a Rule that is ready to match.
type rule struct {
	Rule
	image    *regexp.Regexp // nil for any
	selector labels.Selector
}

func compile(r Rule) (compiled rule, err error) {
	if len(r.Settings) == 0 {
		return compiled, errors.New("a rule needs a setting, such as ready-delay=2s")
	}
	if name, err := new(script).setAll(r.Settings, ""); err != nil {
		return compiled, fmt.Errorf("a rule's setting %.64q is %.64q: %w", name, r.Settings[name], err)
	}
	r.Settings = maps.Clone(r.Settings)
	compiled.Rule = r
	if compiled.selector, err = labels.Parse(r.Selector); err != nil {
		return compiled, fmt.Errorf("a rule's selector %q: %w", r.Selector, err)
	}
	if r.Image != "" {
		compiled.image, err = regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(r.Image), `\*`, ".*") + "([:@][^/]*)?$")
	}
	return compiled, err
}

// matches leaves init containers alone, as annotations do, unless the rule picks them by their name or image.
func (r rule) matches(pod *corev1.Pod, c *corev1.Container, role role) bool {
	name, named := r.Settings["container"]
	switch {
	case !r.selector.Matches(labels.Set(pod.Labels)), named && name != c.Name:
		return false
	case r.image != nil:
		return r.image.MatchString(c.Image)
	}
	return named || role == application
}

// AddRule adds a rule after the others. It also applies to the containers that run already.
func (f *Fleet) AddRule(r Rule) error {
	compiled, err := compile(r)
	if err == nil {
		f.changeRules(func() { f.rules = append(f.rules, compiled) })
	}
	return err
}

// ClearRules removes every rule.
func (f *Fleet) ClearRules() { f.changeRules(func() { f.rules = nil }) }

// changeRules does not wait for the pod workers, so it works without quorum.
func (f *Fleet) changeRules(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	for key, s := range f.sandboxes {
		s.play(f.clock.Now())
		s.obey(s.pod)
		s.advance()
		f.wake(key)
	}
}

// Rules returns the rules in order.
func (f *Fleet) Rules() []Rule {
	f.mu.Lock()
	defer f.mu.Unlock()
	rules := make([]Rule, 0, len(f.rules))
	for _, r := range f.rules {
		r.Settings = maps.Clone(r.Settings)
		rules = append(rules, r.Rule)
	}
	return rules
}
