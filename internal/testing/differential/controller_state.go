package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// A sighting is an object, and what of it is compared.
type sighting struct {
	object object
	name   string   // its kind, and whatever of its name is not drawn at random
	facts  []string // as path=value, sorted
	over   bool     // it has been deleted, or is a Pod that has finished
}

func (o sighting) String() string { return o.name + " " + strings.Join(o.facts, " ") }

var (
	// compared are the paths that controllers decide, by kind. Everything of a status is, but for what is ignored.
	compared = map[string]*regexp.Regexp{
		"":                   regexp.MustCompile(`^(status/|metadata/(finalizers|deletionTimestamp|ownerReferences/\d+/(kind|controller)))`),
		"Deployment":         regexp.MustCompile(`^metadata/annotations/`),
		"ReplicaSet":         regexp.MustCompile(`^(metadata/annotations/|spec/(replicas|minReadySeconds))`),
		"ControllerRevision": regexp.MustCompile(`^revision`),
		"Pod":                regexp.MustCompile(`^(metadata/(annotations/|labels/)|spec/(hostname|subdomain|tolerations/\d+/key|volumes/.*claimName|containers/0/image$))`),
	}
	// ignored are times, wording, identifiers, and what nodes report.
	ignored = regexp.MustCompile(`(Time|/message|[uU]id|/resourceVersion|-hash|pod-template-generation)$|^status/(containerStatuses|podIP|qosClass|uncountedTerminatedPods/)`)
	// podName is a generated name, from its random part on.
	podName = regexp.MustCompile(`-[a-z0-9]{5}$`)
)

// state returns the facts of all the namespace's objects. Pods that look alike are counted.
func (s *stage) state() (lines []string) {
	counts := map[string]int{}
	for _, o := range s.survey() {
		name := o.name
		// Kubernetes draws lots for the node at which a DaemonSet's update begins.
		if pod, node, placed := strings.Cut(name, "@"); placed && s.kind() == "DaemonSet" {
			name, lines = pod+"]", append(lines, pod+"] node="+strings.TrimSuffix(node, "]"))
		}
		for _, fact := range o.facts {
			counts[name+" "+fact]++
		}
	}
	for line, n := range counts {
		if n > 1 {
			line += fmt.Sprint(" ×", n)
		}
		lines = append(lines, line)
	}
	return sortedSet(append(lines, s.endpoints()...))
}

func (s *stage) survey() (all []sighting) {
	objects, aliases := s.objectsIn(s.namespace), []string{s.namespace, "RUN"}
	// A hash in a name stands for a template, and templates differ by their images.
	for _, obj := range objects {
		image := cmp.Or(valueAt(obj, "spec/template/spec/containers/0/image"), valueAt(obj, "data/spec/template/spec/containers/0/image"))
		if obj["kind"] == "ControllerRevision" || valueAt(obj, "metadata/labels/pod-template-hash") != nil && image != nil {
			s.images[fmt.Sprint(valueAt(obj, "metadata/name"))] = fmt.Sprint(image)
		}
	}
	for name, image := range s.images {
		aliases = append(aliases, name, image)
	}
	rename := strings.NewReplacer(aliases...)
	for _, obj := range objects {
		all = append(all, s.sight(obj, rename))
	}
	slices.SortFunc(all, func(a, b sighting) int { return cmp.Compare(a.String(), b.String()) })
	return all
}

func (s *stage) sight(obj object, rename *strings.Replacer) sighting {
	kind, name := fmt.Sprint(obj["kind"]), fmt.Sprint(valueAt(obj, "metadata/name"))
	phase, _ := valueAt(obj, "status/phase").(string)
	o := sighting{object: obj, over: valueAt(obj, "metadata/deletionTimestamp") != nil || podstate.Terminal(corev1.PodPhase(phase))}
	if kind == "Pod" {
		name = podName.ReplaceAllString(name, "")
		// On shared nodes, the other runs have a say in where a Pod goes.
		if node, _ := valueAt(obj, "spec/nodeName").(string); s.OwnNodes && valueAt(obj, "metadata/generateName") != nil {
			name += "@" + node
		} else if s.OwnNodes {
			o.facts = append(o.facts, "spec/nodeName="+rename.Replace(node))
		}
	}
	o.name = kind + "[" + rename.Replace(name) + "]"
	for path, value := range leaves(byConditionType(obj)) {
		if ignored.MatchString(path) || !compared[""].MatchString(path) && !cmp.Or(compared[kind], compared[""]).MatchString(path) {
			continue
		}
		if path == "metadata/deletionTimestamp" {
			value = "*"
		}
		// In how many steps a Deployment scales a ReplicaSet depends on who is quicker.
		if kind == "ReplicaSet" && path == "status/observedGeneration" && value == compact(valueAt(obj, "metadata/generation")) {
			value = "latest"
		}
		o.facts = append(o.facts, path+"="+rename.Replace(value))
	}
	slices.Sort(o.facts)
	return o
}

// byConditionType returns a copy whose conditions are a map, since their order is the order of races.
func byConditionType(obj object) object {
	conditions := object{}
	for _, condition := range children(valueAt(obj, "status/conditions")) {
		c := condition.(object)
		conditions[fmt.Sprint(c["type"])] = fmt.Sprint(c["status"], " ", cmp.Or(c["reason"], ""))
	}
	if len(conditions) == 0 {
		return obj
	}
	return edited(obj, edit{"status/conditions": conditions})
}

// endpoints counts the endpoints in each condition. How they are packed into slices is each side's own business.
func (s *stage) endpoints() (lines []string) {
	counts := map[string]int{}
	for _, slice := range s.slices.In(s.namespace) {
		for _, e := range slice.Endpoints {
			counts[fmt.Sprint(compact(e.Conditions), compact(e.Hostname), compact(e.Hints != nil))]++
		}
	}
	for endpoint, n := range counts {
		lines = append(lines, fmt.Sprint("EndpointSlice endpoints=", endpoint, " ×", n))
	}
	return lines
}
