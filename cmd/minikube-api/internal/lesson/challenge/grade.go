package challenge

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
)

// A Grade is how one learner did on one challenge.
type Grade struct {
	lesson.Result
	Learner   string
	Challenge *Challenge
	// Outcome is solved, unsolved, missing if there is no script, or error if it could not be judged.
	Outcome string

	script  string
	folder  string // the learner's own, if they handed in one
	verdict Verdict
	ending  string // of a script that did not succeed
}

// Grade runs each script in a folder on its challenge, and then the checks. A learner hands in LEARNER/CHALLENGE.sh
// or, if there is one challenge, LEARNER.sh.
func (j *Judge) Grade(ctx context.Context, folder string, challenges []*Challenge, timeout time.Duration) ([]Grade, error) {
	grades, err := collect(folder, challenges)
	if err != nil {
		return nil, err
	}
	j.each(len(grades), func(i int) {
		g, began := &grades[i], time.Now()
		g.Outcome, g.Err = j.grade(ctx, g, timeout)
		g.Name, g.Took = g.Learner+"/"+g.Challenge.ShortName(), time.Since(began)
		j.show(g.Result, "")
	})
	return grades, context.Cause(ctx)
}

func collect(folder string, challenges []*Challenge) (grades []Grade, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		learner, isScript := strings.CutSuffix(entry.Name(), ".sh")
		switch info, err := os.Stat(path); {
		case strings.HasPrefix(entry.Name(), "."):
		case err == nil && info.IsDir():
			for _, c := range challenges {
				grades = append(grades, Grade{Learner: entry.Name(), Challenge: c, script: filepath.Join(path, c.ShortName()+".sh"), folder: path})
			}
		case isScript && len(challenges) > 1:
			return nil, fmt.Errorf("%s: which challenge does it answer? With several, each learner has a folder, as in %s/%s.sh", path, learner, challenges[0].ShortName())
		case isScript:
			grades = append(grades, Grade{Learner: learner, Challenge: challenges[0], script: path})
		}
	}
	if grades == nil {
		return nil, fmt.Errorf("%s has no LEARNER.sh and no LEARNER/%s.sh", folder, challenges[0].ShortName())
	}
	return grades, nil
}

func (j *Judge) grade(ctx context.Context, g *Grade, timeout time.Duration) (outcome string, err error) {
	text, err := readScript(g.script)
	if errors.Is(err, fs.ErrNotExist) {
		return "missing", fmt.Errorf("there is no %s", filepath.Base(g.script))
	} else if err != nil {
		return "error", err
	}
	err = withAttempt(ctx, g.Challenge, func(a *attempt) error {
		if err := copyFiles(a.folder, g.folder); err != nil {
			return err
		}
		s, err := a.startScript(text)
		if err != nil {
			return err
		}
		// Only the outcome counts, so a script that fails or hangs is judged by what it had done by then.
		g.ending = s.wait(ctx, timeout)
		g.verdict, err = a.check(ctx, j.Patience)
		g.Transcript = s.close()
		return err
	})
	switch {
	case err != nil:
		return "error", err
	case !g.verdict.Solved():
		return "unsolved", errors.New(g.remarks())
	}
	return "solved", nil
}

func (g *Grade) remarks() string {
	var remarks []string
	if failures := g.verdict.failures(); len(failures) > 0 {
		remarks = append(remarks, "Fails: "+failures.claims()+".")
	}
	if g.ending != "" {
		remarks = append(remarks, "The script "+g.ending+".")
	}
	return strings.Join(remarks, " ")
}

// WriteCSV writes a row for each grade.
func WriteCSV(out io.Writer, grades []Grade) error {
	rows := [][]string{{"learner", "challenge", "outcome", "points", "checks_passed", "checks", "remarks"}}
	for _, g := range grades {
		points, remarks := g.Challenge.points(), g.remarks()
		if g.Err != nil {
			points, remarks = 0, g.Err.Error()
		}
		rows = append(rows, []string{
			asText(g.Learner), asText(g.Challenge.ShortName()), g.Outcome, strconv.Itoa(points),
			strconv.Itoa(len(g.verdict) - len(g.verdict.failures())), strconv.Itoa(len(g.Challenge.checks)), asText(remarks),
		})
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
