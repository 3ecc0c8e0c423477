package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
)

const memoryTarget = 150 << 20

// A report gathers the rows of the results table, and whatever follows it.
type report struct {
	rows, after []string
	peakMemory  int64
}

// A comparison is one measure of Hookledger beside its reference, round by round.
type comparison struct{ ours, theirs, ratios []float64 }

func (c *comparison) add(ours, theirs float64) {
	c.ours, c.theirs, c.ratios = append(c.ours, ours), append(c.theirs, theirs), append(c.ratios, ours/theirs)
}

// A target is a bound on the median ratio.
type target struct {
	words string
	met   func(ratio, ours float64) bool
}

var noTarget = target{met: func(_, _ float64) bool { return true }}

func atLeast(bound float64) target {
	return target{fmt.Sprintf("at least %g ×", bound), func(ratio, _ float64) bool { return ratio >= bound }}
}

func atMost(bound float64) target {
	return target{fmt.Sprintf("at most %g ×", bound), func(ratio, _ float64) bool { return ratio <= bound }}
}

// compare adds a row. format words one figure.
func (r *report) compare(measure, reference, format string, c comparison, t target) {
	ratio, ours := median(c.ratios), median(c.ours)
	r.add(measure, fmt.Sprintf(format, ours), fmt.Sprintf("%s: "+format, reference, median(c.theirs)),
		fmt.Sprintf("%.2f (%.2f to %.2f)", ratio, slices.Min(c.ratios), slices.Max(c.ratios)), t.words, t.met(ratio, ours))
}

func (r *report) add(measure, ours, reference, ratio, target string, met bool) {
	verdict := "met"
	if target == "" {
		verdict = ""
	} else if !met {
		verdict = "**missed**"
	}
	r.rows = append(r.rows, row(measure, ours, reference, ratio, target, verdict))
}

func (r *report) memory(measure string, bytes int64) {
	if bytes > 0 {
		r.add(measure, fmt.Sprintf("%d MiB", bytes>>20), "", "", fmt.Sprintf("under %d MiB", memoryTarget>>20), bytes < memoryTarget)
	}
}

func (r *report) noteMemory(subject *bench.Subject) {
	if subject.SettingsFile != "" {
		r.peakMemory = max(r.peakMemory, subject.PeakMemory())
	}
}

func (r *report) table(headings ...string) {
	r.after = append(r.after, "", row(headings...), row(slices.Repeat([]string{"---"}, len(headings))...))
}

func (r *report) print(out io.Writer) {
	r.memory("Peak resident memory under load", r.peakMemory)
	head := []string{row("Measure", "Hookledger", "Reference", "Ratio (range)", "Target", ""), row(slices.Repeat([]string{"---"}, 6)...)}
	_, _ = fmt.Fprintln(out, strings.Join(slices.Concat(head, r.rows, r.after), "\n"))
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
