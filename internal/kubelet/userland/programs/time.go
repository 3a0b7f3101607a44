package programs

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// sleep needs no goroutine, and no timer if it is for ever.
func sleep(p *userland.Process) int {
	var total time.Duration
	for _, arg := range flags.Parse(p, "").Need(1).Args {
		total = min(total+flags.Duration(p, arg), flags.Forever)
	}
	if total == 0 {
		return 0
	}
	if total < flags.Forever {
		p.After(total, func() { p.Terminate(0) })
	}
	return userland.Idle
}

var dateLayouts = map[byte]string{
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'c': time.ANSIC, 'd': "02", 'D': "01/02/06", 'e': "_2",
	'F': time.DateOnly, 'H': "15", 'I': "03", 'j': "002", 'm': "01", 'M': "04", 'p': "PM", 'R': "15:04", 'S': "05",
	'T': time.TimeOnly, 'X': time.TimeOnly, 'y': "06", 'Y': "2006", 'z': "-0700", 'Z': "MST", 'n': "\n", 't': "\t", '%': "%",
}

var dateField = regexp.MustCompile(`%.?`)

func date(p *userland.Process) int {
	format := "%a %b %e %T %Z %Y"
	if zone := p.Getenv("TZ"); zone != "" && zone != "UTC" && zone != "Etc/UTC" && !slices.Contains(p.Args, "-u") {
		p.Refuse("in the time zone " + zone)
	}
	for _, arg := range p.Args[1:] {
		named, isNamed := map[string]string{"-u": format, "-I": "%F", "-Iseconds": "%FT%T+00:00", "-R": "%a, %d %b %Y %T %z"}[arg]
		custom, isCustom := strings.CutPrefix(arg, "+")
		switch {
		case isNamed:
			format = named
		case isCustom:
			format = custom
		default:
			p.Refuse(arg)
		}
	}
	now := p.Now()
	p.Print(dateField.ReplaceAllStringFunc(format, func(field string) string {
		layout, ok := dateLayouts[field[len(field)-1]]
		switch {
		case field == "%s":
			return strconv.FormatInt(now.Unix(), 10)
		case field == "%N":
			return fmt.Sprintf("%09d", now.Nanosecond())
		case !ok:
			p.Refuse("+" + field)
		}
		return now.Format(layout)
	}) + "\n")
	return 0
}
