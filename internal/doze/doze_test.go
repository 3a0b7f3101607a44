package doze

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestAClusterDozesOnlyWhileItIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s State
		expect := func(after time.Duration, want bool, when string) {
			if time.Sleep(after); s.Dozing() != want {
				t.Errorf("%s, dozing is %t", when, !want)
			}
		}
		expect(time.Hour, false, "before it is allowed")
		s.Allow(time.Minute)
		expect(time.Hour, true, "left alone")
		request := s.Wakeful(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { expect(time.Hour, false, "during a request") }))
		request.ServeHTTP(nil, nil)
		expect(time.Second, false, "just after a request")
		expect(time.Minute, true, "long after a request")
		s.Disturb()
		request.ServeHTTP(nil, nil)
		expect(time.Hour, false, "after a fault")
	})
}
