package schemas

import "testing"

func TestEveryRowNamesAFieldOfTheRelease(t *testing.T) {
	t.Parallel()
	if len(rows()) == 0 {
		t.Fatal("there are no rules")
	}
	for model := range rows() {
		fields := Fields(model)
		for field := range RulesOf(model) {
			if _, found := fields[field]; !found {
				t.Errorf("%s has no field %s", model, field)
			}
		}
	}
}
