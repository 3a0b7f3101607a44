package kinds

import (
	"testing"
)

func everyKind() []*Kind {
	all := []*Kind{ScaleKind()}
	for _, kind := range Builtin().All() {
		all = append(all, kind)
		for _, action := range kind.Actions {
			all = append(all, action)
		}
	}
	return all
}

func TestEveryKindHasASchema(t *testing.T) {
	t.Parallel()
	for _, kind := range everyKind() {
		if _, err := kind.OpenAPI(); err != nil {
			t.Errorf("%v: %v", kind.GVK, err)
		}
		manager, err := kind.FieldManager()
		if err != nil {
			t.Fatalf("%v: %v", kind.GVK, err)
		}
		obj := kind.Codec.New()
		obj.SetLabels(map[string]string{"app": "web"})
		tracked, err := manager.Update(kind.Codec.New(), obj, "test")
		if err != nil {
			t.Fatalf("%v: %v", kind.GVK, err)
		}
		if got := tracked.(Object).GetManagedFields(); len(got) != 1 {
			t.Errorf("%v has the owners %v, want one", kind.GVK, got)
		}
	}
}
