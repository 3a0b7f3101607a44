package registry_test

import "testing"

func pod(name, more string) string {
	return `{"metadata":{"name":"` + name + `","labels":{"app":"web"}},"spec":{"containers":[{"name":"c","image":"nginx"}]` + more + `}}`
}

func TestFinalizersHoldAnObject(t *testing.T) {
	const a = configMaps + "/a"
	play(t, start(t),
		step{"POST", configMaps, "", `{"metadata":{"name":"a","finalizers":["example.com/hold"]}}`, 201, ""},
		step{"DELETE", a, "", `{"propagationPolicy":"Orphan"}`, 200, `"finalizers":["example.com/hold","orphan"]`},
		step{"DELETE", a, "", "", 200, `"finalizers":["example.com/hold","orphan"]`},
		step{"DELETE", a + "?propagationPolicy=Foreground", "", "", 200, `"finalizers":["example.com/hold","foregroundDeletion"]`},
		step{"DELETE", a + "?propagationPolicy=Sideways", "", "", 422, "propagationPolicy"},
		step{"DELETE", a + "?propagationPolicy=Background", "", "", 200, `"finalizers":["example.com/hold"]`},
		step{"POST", configMaps, "", named("a"), 409, "object is being deleted"},
		step{"PATCH", a, merge, `{"metadata":{"deletionTimestamp":null}}`, 200, "deletionTimestamp"},
		step{"PATCH", a, merge, `{"metadata":{"finalizers":null}}`, 200, ""},
		step{"GET", a, "", "", 404, ""},
	)
}

func TestPodsGetTimeToStop(t *testing.T) {
	const binding = `{"metadata":{"name":"a"},"target":{"name":"node-1"}}`
	play(t, start(t),
		step{"POST", pods, "", pod("a", ""), 201, ""},
		step{"DELETE", pods + "/a", "", "", 200, `"deletionGracePeriodSeconds":0`},
		step{"POST", pods + "/a/binding", "", binding, 404, ""},
		step{"POST", pods, "", pod("a", ""), 201, ""},
		step{"POST", pods + "/a/binding", "", binding, 201, "Success"},
		step{"POST", "/api/v1/namespaces/default/bindings", "", binding, 409, "already assigned"},
		step{"DELETE", pods + "/a", "", "", 200, `"deletionGracePeriodSeconds":30`},
		step{"DELETE", pods + "/a?gracePeriodSeconds=60", "", "", 200, `"deletionGracePeriodSeconds":30`},
		step{"DELETE", pods + "/a?gracePeriodSeconds=5", "", "", 200, `"deletionGracePeriodSeconds":5`},
		step{"PATCH", pods + "/a", merge, `{"metadata":{"labels":null}}`, 200, ""},
		step{"GET", pods + "/a", "", "", 200, "PodScheduled"},
		step{"DELETE", pods + "/a?gracePeriodSeconds=0", "", "", 200, ""},
		step{"GET", pods + "/a", "", "", 404, ""},
	)
}

func TestEvictionSpendsTheBudget(t *testing.T) {
	const budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
	s := start(t)
	for _, name := range []string{"a", "b"} {
		play(t, s,
			step{"POST", pods, "", pod(name, `,"nodeName":"node-1"`), 201, ""},
			step{"PATCH", pods + "/" + name + "/status", merge, `{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}`, 200, ""})
	}
	play(t, s,
		step{"POST", budgets, "", `{"metadata":{"name":"web"},"spec":{"minAvailable":1,"selector":{"matchLabels":{"app":"web"}}}}`, 201, ""},
		step{"POST", pods + "/a/eviction", "", named("a"), 429, "still being processed"},
		step{"PATCH", budgets + "/web/status", merge, `{"status":{"observedGeneration":1,"disruptionsAllowed":1,"currentHealthy":2,"desiredHealthy":1}}`, 200, ""},
		step{"POST", pods + "/b/eviction?dryRun=All", "", named("b"), 201, ""},
		step{"POST", pods + "/a/eviction", "", named("a"), 201, "Success"},
		step{"POST", pods + "/b/eviction", "", named("b"), 429, "needs 1 healthy pods"},
		step{"GET", pods + "/a", "", "", 200, "DisruptionTarget"},
		step{"GET", pods + "/b", "", "", 200, "!deletionTimestamp"},
	)
}

func TestANamespaceWaitsForItsFinalizer(t *testing.T) {
	const namespaces = "/api/v1/namespaces"
	play(t, start(t),
		step{"POST", namespaces, "", named("a"), 201, `"finalizers":["kubernetes"]`},
		step{"DELETE", namespaces + "/a", "", "", 200, "Terminating"},
		step{"DELETE", namespaces + "/a", "", "", 200, "Terminating"},
		step{"POST", namespaces + "/a/configmaps", "", named("late"), 403, "being terminated"},
		step{"PUT", namespaces + "/a/finalize", "", named("a"), 200, ""},
		step{"GET", namespaces + "/a", "", "", 404, ""},

		// One that has none is marked all the same.
		step{"POST", namespaces, "", named("b"), 201, ""},
		step{"PUT", namespaces + "/b/finalize", "", named("b"), 200, ""},
		step{"DELETE", namespaces + "/b", "", "", 200, "Terminating"},
		step{"DELETE", namespaces + "/b", "", "", 200, ""},
		step{"GET", namespaces + "/b", "", "", 404, ""},
	)
}

func TestEvenAnEmptyMapChangesAnImmutableSecret(t *testing.T) {
	const secrets = "/api/v1/namespaces/default/secrets"
	play(t, start(t),
		step{"POST", secrets, "", `{"metadata":{"name":"a"},"immutable":true}`, 201, ""},
		step{"PUT", secrets + "/a", "", `{"metadata":{"name":"a","labels":{"a":"b"}},"immutable":true}`, 200, ""},
		step{"PUT", secrets + "/a", "", `{"metadata":{"name":"a"},"immutable":true,"data":{}}`, 422, "immutable"},
	)
}
