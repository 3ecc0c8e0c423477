package storage

import (
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/retention"
)

// The plot's place in the chart, in percent, so that the chart takes any width while its text keeps its size.
const (
	plotTop, plotBottom = 12.0, 86.0
	// fewestDays keeps a young ledger's few bars from growing as wide as the page.
	fewestDays = 30
)

type bar struct {
	retention.Size
	x, y, width, height string
}

type gridLine struct {
	bytes int64
	y     string
}

type chart struct {
	bars        []bar
	lines       []gridLine
	first, last time.Time
}

// chartOf has one slot for each UTC day, so that a day without a measurement shows as a gap.
func chartOf(history []retention.Size) chart {
	const day = 24 * time.Hour
	last := history[len(history)-1].At.UTC().Truncate(day)
	days := max(int(last.Sub(history[0].At.UTC().Truncate(day))/day)+1, fewestDays)
	c := chart{first: last.AddDate(0, 0, 1-days), last: last}
	var largest int64
	for _, size := range history {
		largest = max(largest, size.Bytes)
	}
	// Steps are powers of two, which are the round numbers of binary units.
	step := int64(1 << 10)
	for step*4 < largest {
		step *= 2
	}
	top := max((largest+step-1)/step, 1) * step
	heightOf := func(bytes int64) float64 { return (plotBottom - plotTop) * float64(bytes) / float64(top) }
	for bytes := int64(0); bytes <= top; bytes += step {
		c.lines = append(c.lines, gridLine{bytes: bytes, y: percent(plotBottom - heightOf(bytes))})
	}
	slot := 100 / float64(days)
	for _, size := range history {
		c.bars = append(c.bars, bar{
			Size: size, x: percent(slot * (float64(size.At.Sub(c.first)/day) + 0.15)), width: percent(slot * 0.7),
			y: percent(plotBottom - heightOf(size.Bytes)), height: percent(heightOf(size.Bytes)),
		})
	}
	return c
}

func percent(p float64) string { return fmt.Sprintf("%.2f%%", p) }
