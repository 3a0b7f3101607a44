package explore

import "testing"

func TestAConditionOfAnUnseenStateMayBeAbsent(t *testing.T) {
	with := func(status ...string) state {
		return state{{kind: "JobSet", name: "train"}: {net: 1, touched: true, is: fields{"status.conditions[Suspended].status": status}}}
	}
	for _, test := range []struct {
		clean, got state
		hidden     bool
		symptoms   int
	}{
		{with("False"), with(), true, 0},
		{with("False"), with(), false, 1},
		{with("False"), with("True"), true, 1},
		{with("True"), with(), true, 1},
	} {
		if got := compare(test.got, []state{test.clean}, test.hidden, nil); len(got) != test.symptoms {
			t.Errorf("%+v has the symptoms %+v", test, got)
		}
	}
}
