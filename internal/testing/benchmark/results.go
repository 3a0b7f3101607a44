package main

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	perSecond    = "/s"
	milliseconds = " ms"
	megabytes    = " MB"
)

type row struct {
	work, unit string
	samples    map[string][]float64 // by server
}

type results struct {
	wanted *regexp.Regexp
	rows   []*row
}

func (r *results) add(work, unit, server string, value float64) {
	i := slices.IndexFunc(r.rows, func(row *row) bool { return row.work == work })
	if i < 0 {
		i, r.rows = len(r.rows), append(r.rows, &row{work, unit, map[string][]float64{}})
	}
	r.rows[i].samples[server] = append(r.rows[i].samples[server], value)
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// print writes a Markdown table. A ratio says how many times better than envtest a figure is.
func (r *results) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	fmt.Fprint(table, "| Work\t")
	for _, s := range compared {
		fmt.Fprintf(table, "| %s\t", s.name)
	}
	fmt.Fprintf(table, "|\n%s|\n", strings.Repeat("|---\t", 1+len(compared)))
	for _, row := range r.rows {
		fmt.Fprintf(table, "| %s\t", row.work)
		for _, s := range compared {
			fmt.Fprintf(table, "| %s\t", row.cell(s.name))
		}
		fmt.Fprintln(table, "|")
	}
	return table.Flush()
}

func (r *row) cell(server string) string {
	if len(r.samples[server]) == 0 {
		return ""
	}
	value := median(r.samples[server])
	cell := twoDigits(value) + r.unit
	if server == envtestServer.name {
		return cell
	}
	ratio := median(r.samples[envtestServer.name]) / value
	if r.unit == perSecond {
		ratio = 1 / ratio
	}
	return fmt.Sprintf("%s (%s×)", cell, twoDigits(ratio))
}

// twoDigits is all that a noisy machine can vouch for.
func twoDigits(value float64) string {
	if value < 9.95 {
		return fmt.Sprintf("%.1f", value)
	}
	unit := math.Pow(10, math.Floor(math.Log10(value))-1)
	return humanize.Comma(int64(math.Round(value/unit) * unit))
}
