package main

import (
	"context"
	"fmt"
	"hash/crc64"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A generator makes up questions. Half of its edits are near what a sample has, where they meet the rules about
// siblings. The others go through every field of the kind in turn, and graft on what is missing on the way there.
type generator struct {
	*rand.Rand
	api *openAPI
	// seen holds the samples' values by schema, and so valid ones.
	seen map[*schema][]any
	// ahead holds, by kind and route, the fields whose turn has yet to come in this round.
	ahead map[string][]string
	// fields are those of each kind, and reached those whose turn has come.
	fields, reached sets.Set[string]
}

// generate returns a script for each sample. A kind's share of the questions grows with its samples and its fields.
func generate(ctx context.Context, o options, r *report, theirs *side) ([]*script, error) {
	api, err := readOpenAPI(ctx, theirs)
	if err != nil {
		return nil, err
	}
	g := &generator{api: api, seen: map[*schema][]any{}, ahead: map[string][]string{}, fields: sets.New[string](), reached: sets.New[string]()}
	scripts, err := g.load()
	if err != nil {
		return nil, err
	}
	scripts = slices.DeleteFunc(scripts, func(s *script) bool { return !o.kinds.MatchString(s.kind()) })
	weights, total := make([]float64, len(scripts)), 0.0
	for i, s := range scripts {
		weights[i] = math.Sqrt(float64(len(api.kinds[kindOf(s.Object)].paths("", nil))))
		total += weights[i]
	}
	for i, s := range scripts {
		g.Rand = rand.New(rand.NewPCG(o.seed, crc64.Checksum([]byte(kindOf(s.Object)+s.name()), crc64.MakeTable(crc64.ISO))))
		g.write(s, int(math.Ceil(float64(o.trials)*weights[i]/total)))
	}
	r.note("Seed %d made %d samples reach %d of their kinds' %d fields.", o.seed, len(scripts), len(g.reached), len(g.fields))
	return scripts, nil
}

// load reads the samples, learns their values, and checks that every kind has one.
func (g *generator) load() (scripts []*script, err error) {
	samples, err := readSamples()
	if err != nil {
		return nil, err
	}
	unsampled := maps.Clone(g.api.collections)
	for i, sample := range samples {
		if sample.Definition != nil {
			if err := g.api.define(sample.Definition); err != nil {
				return nil, fmt.Errorf("%s: %w", sample.title(), err)
			}
		}
		s := &script{sample: sample, Collection: g.api.collections[kindOf(sample.Object)]}
		if s.Collection == "" {
			return nil, fmt.Errorf("%s: the real server has no such kind", s.title())
		}
		if strings.Contains(s.Collection, "{namespace}") {
			s.Namespace = fmt.Sprint("sample-", i)
			if namespace, ok := valueAt(s.Object, "metadata/namespace").(string); ok {
				s.Namespace = namespace
			}
			s.Collection = strings.Replace(s.Collection, "{namespace}", s.Namespace, 1)
		}
		g.api.kinds[kindOf(s.Object)].visit("", s.whole(), func(_ string, s *schema, value any) { g.seen[s] = append(g.seen[s], value) })
		delete(unsampled, kindOf(s.Object))
		scripts = append(scripts, s)
	}
	if len(unsampled) > 0 {
		return nil, fmt.Errorf("there is no sample of %q", slices.Sorted(maps.Keys(unsampled)))
	}
	return scripts, nil
}

// whole returns the object as the updates find it, but for its defaults.
func (s *script) whole() object {
	if s.Status == nil {
		return s.Object
	}
	return edited(s.Object, edit{"status": s.Status})
}

// write fills a script with the sample's own edits and with generated ones, to make n questions.
func (g *generator) write(s *script, n int) {
	routes := g.routes(s)
	var questions []question
	for _, route := range sortedSet(slices.Clone(routes)) {
		questions = append(questions, question{Route: route})
		for _, e := range s.Edits[route] {
			questions = append(questions, question{Route: route, Edits: []edit{e}})
			if route == "status" {
				questions = append(questions, question{Route: route, Edits: []edit{e}, Table: true})
			}
		}
	}
	for len(questions) < n {
		questions = append(questions, g.question(s, pick(g, routes)))
	}
	creates, updates := []question{{Route: stepDiscovery}}, []question{{Route: "update", Table: true}, {Route: stepSelectors}}
	for _, q := range questions {
		if q.Route == "create" {
			creates = append(creates, q)
		} else {
			updates = append(updates, q)
		}
	}
	if s.Questions, s.Edits = creates, nil; slices.Contains(routes, "update") {
		s.Questions = slices.Concat(creates, []question{{Route: stepPut}, {Route: stepStore}}, updates, []question{{Route: stepDelete}})
	}
}

// routes returns a sample's routes, each as often as it should be taken.
func (g *generator) routes(s *script) []string {
	routes := slices.Repeat([]string{"create"}, 12)
	item := g.api.collections[kindOf(s.Object)] + "/{name}"
	if _, stored := g.api.Paths[item]; !stored && s.Definition == nil || onlyDryRun(s.kind()) {
		return routes
	}
	routes = append(routes, slices.Repeat([]string{"update"}, 5)...)
	if _, served := g.api.Paths[item+"/status"]; served || s.Status != nil {
		routes = append(routes, slices.Repeat([]string{"status"}, 4)...)
	}
	return slices.Concat(routes, slices.Sorted(maps.Keys(s.Edits)), slices.Sorted(maps.Keys(s.Actions)))
}

// focus is the part of an object that a route is for.
var focus = map[string]string{
	"status": "status", "approval": "status", "finalize": "spec", "ephemeralcontainers": "spec/ephemeralContainers", "resize": "spec/containers/0/res",
}

func (g *generator) question(s *script, route string) question {
	q, base := question{Route: route}, s.whole()
	if action, isAction := s.Actions[route]; isAction {
		base = action
	} else if route == "create" {
		base = s.Object
	}
	if own := s.Edits[route]; len(own) > 0 && (g.chance(25) || focus[route] != "" && g.chance(60)) {
		q.Edits = []edit{pick(g, own)}
	}
	for range pick(g, []int{1, 1, 1, 1, 1, 1, 2, 2, 2, 3}) {
		obj := edited(base, q.Edits...)
		root := g.api.kinds[kindOf(base)]
		q.Edits = append(q.Edits, g.spoil(root, obj, g.path(root, obj, kindOf(base), route))...)
	}
	return q
}

// path chooses the field to edit.
func (g *generator) path(root *schema, obj object, kind, route string) string {
	inFocus := func(path string) bool {
		if focus[route] != "" {
			return strings.HasPrefix(path, focus[route])
		}
		return !strings.HasPrefix(path, "status") && !strings.HasPrefix(path, "metadata")
	}
	if g.chance(6) {
		return "metadata/" + pick(g, []string{"name", "name", "annotations", "annotations", "annotations", "labels", "finalizers"})
	}
	if g.chance(45) {
		turn := kind + " " + focus[route]
		if len(g.ahead[turn]) == 0 {
			for _, path := range root.paths("", nil) {
				g.fields.Insert(kind + path)
				if inFocus(path) || focus[route] == "" && (!strings.HasPrefix(path, "status/") || g.api.kinds[kind].Properties["status"] != nil && g.chance(20)) {
					g.ahead[turn] = append(g.ahead[turn], path)
				}
			}
			g.Shuffle(len(g.ahead[turn]), func(i, j int) { g.ahead[turn][i], g.ahead[turn][j] = g.ahead[turn][j], g.ahead[turn][i] })
		}
		if ahead := g.ahead[turn]; len(ahead) > 0 {
			g.ahead[turn] = ahead[1:]
			g.reached.Insert(kind + ahead[0])
			return ahead[0]
		}
	}
	present, absent := []string{}, []string{"metadata"}
	root.visit("", obj, func(path string, s *schema, value any) {
		present = append(present, path)
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if valueAt(value, name) == nil {
				absent = append(absent, join(path, name))
			}
		}
	})
	near := present[1:]
	if g.chance(30) {
		near = absent
	}
	if focused := slices.DeleteFunc(slices.Clone(near), func(path string) bool { return !inFocus(path) }); len(focused) > 0 && g.chance(95) {
		near = focused
	}
	return pick(g, append(near, "metadata"))
}

// spoil returns the edit of a field, after those that give it valid surroundings.
func (g *generator) spoil(root *schema, obj object, path string) (edits []edit) {
	s, at := root, ""
	for step := range strings.SplitSeq(path, "/") {
		if at != "" && valueAt(obj, at) == nil {
			edits = append(edits, edit{at: g.valid(s, 0)})
			obj = edited(obj, edits[len(edits)-1])
		}
		s, at = s.child(step), join(at, step)
	}
	return append(edits, g.change(s, obj, path))
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g interface{ IntN(int) int }, list []T) T { return list[g.IntN(len(list))] }

// onlyDryRun reports whether a server would dial what the kind's objects name, were one stored.
func onlyDryRun(kind string) bool {
	return slices.Contains([]string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService"}, kind)
}
