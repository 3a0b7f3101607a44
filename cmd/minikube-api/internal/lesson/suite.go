package lesson

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Result is how one lesson went.
type Result struct {
	Name       string
	Took       time.Duration
	Transcript string // if it was not shown
	Err        error
	Skipped    string // why it has neither passed nor failed
}

// RunAll loads and runs the named lessons, some at once. One is shown in full, and several as a summary.
func (r *Runner) RunAll(ctx context.Context, names []string, atOnce int) []Result {
	d := newDisplay(r.Out)
	results := make([]Result, len(names))
	var showing sync.Mutex
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, name := range names {
		group.Go(func() error {
			runner, transcript := *r, &strings.Builder{}
			if len(names) > 1 {
				runner.Out = transcript
			}
			l, err := Load(name)
			if ctx.Err() != nil {
				err = errStopped
			}
			shown := err == nil && len(names) == 1
			if results[i].Err = err; err == nil {
				results[i] = runner.Run(ctx, l)
			}
			results[i].Name, results[i].Transcript = name, transcript.String()
			if !shown {
				showing.Lock()
				defer showing.Unlock()
				d.verdict(results[i])
			}
			return nil
		})
	}
	_ = group.Wait()
	if len(names) > 1 {
		fmt.Fprintf(r.Out, "\n%d passed, %d failed\n", len(results)-Failures(results), Failures(results))
	}
	return results
}

// Failures counts the lessons that did not pass.
func Failures(results []Result) (count int) {
	for _, result := range results {
		if result.Err != nil {
			count++
		}
	}
	return count
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	Seconds   string        `xml:"time,attr"`
	Failure   *junitFailure `xml:"failure"`
	Skipped   *junitFailure `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit saves results in the form that CI systems show.
func WriteJUnit(path, name string, results []Result) error {
	suite := junitSuite{Name: name, Tests: len(results), Failures: Failures(results)}
	for _, result := range results {
		c := junitCase{Name: result.Name, ClassName: suite.Name, Seconds: fmt.Sprintf("%.3f", result.Took.Seconds()), Output: result.Transcript}
		if result.Err != nil {
			message, _, _ := strings.Cut(result.Err.Error(), "\n")
			c.Failure = &junitFailure{Message: message, Detail: result.Err.Error()}
		} else if result.Skipped != "" {
			c.Skipped = &junitFailure{Message: result.Skipped}
		}
		suite.Cases = append(suite.Cases, c)
	}
	data, err := xml.MarshalIndent(suite, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, data), 0o644)
}
