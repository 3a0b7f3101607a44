package apitest

import (
	"net/http"
	"strings"
	"time"

	"sigs.k8s.io/yaml"
)

// patchTypes are the words that stand for PATCH in a request line.
var patchTypes = map[string]string{
	"MERGE": "application/merge-patch+json", "JSONPATCH": "application/json-patch+json", "APPLY": "application/apply-patch+yaml",
}

// Expect sends a request such as "POST /api/v1/namespaces" or "MERGE /api/v1/nodes/a", with a body in YAML. It
// fails the test unless the answer has the code and, in its body or its warnings, each phrase. One that
// starts with ! must be absent.
func (s *Server) Expect(line, body string, code int, phrases ...string) Response {
	s.t.Helper()
	return s.expect(time.Now(), line, body, code, phrases)
}

// Await repeats a request until it is answered as Expect expects.
func (s *Server) Await(line string, code int, phrases ...string) Response {
	s.t.Helper()
	return s.expect(time.Now().Add(time.Minute), line, "", code, phrases)
}

func (s *Server) expect(deadline time.Time, line, body string, code int, phrases []string) Response {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	contentType := "application/json"
	if patchType, found := patchTypes[method]; found {
		method, contentType = http.MethodPatch, patchType
	}
	if body != "" {
		data, err := yaml.YAMLToJSON([]byte(body))
		must(s.t, err)
		body = string(data)
	}
	for tick := time.Tick(10 * time.Millisecond); ; <-tick {
		got := s.Do(method, path, body, "Content-Type", contentType)
		text := got.Body + strings.Join(got.Header.Values("Warning"), "\n")
		matches := got.Code == code
		for _, phrase := range phrases {
			phrase, absent := strings.CutPrefix(phrase, "!")
			matches = matches && strings.Contains(text, phrase) != absent
		}
		if matches {
			return got
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%s: want %d with %q, got %d: %.3000s", line, code, phrases, got.Code, text)
		}
	}
}

// Create posts an object, and ends the test unless that succeeds.
func (s *Server) Create(path, body string) {
	s.t.Helper()
	s.Expect("POST "+path, body, http.StatusCreated)
}
