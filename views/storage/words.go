package storage

import (
	"context"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/retention"
	"github.com/hookledger/hookledger/views/ui"
)

func figures(ctx context.Context, st retention.Storage) []ui.Figure {
	growth := ui.Figure{Label: "Growth a day", Value: "—", Note: "Known after the first day"}
	if g := st.Growth; g != nil {
		growth.Value, growth.Note = "+"+ui.Bytes(g.BytesPerDay), "Average since "+ui.FormatClock(ctx, g.Since)
		if g.BytesPerDay < 0 {
			growth.Value = "−" + ui.Bytes(-g.BytesPerDay)
		}
	}
	pruned := ui.Figure{Label: "Bodies pruned", Value: ui.Count(st.InAll.Bodies), Note: "None so far"}
	if st.InAll.Bodies > 0 {
		pruned.Note = ui.Bytes(st.InAll.Bytes) + "; " + ui.Count(st.InAll.Archived) + " archived"
	}
	last := ui.Figure{Label: "Latest prune", Value: "—", Note: "None has run yet"}
	if len(st.Prunes) > 0 {
		switch latest := st.Prunes[0]; {
		case latest.FinishedAt == nil:
			last.Value, last.Note = "Running", "Pruned "+latest.String()+" so far"
		case latest.Error != "":
			last.Value, last.Note, last.Tone = "Unfinished", ui.FormatAgo(ctx, *latest.FinishedAt), ui.Warn
		default:
			last.Value, last.Note = ui.FormatAgo(ctx, *latest.FinishedAt), "Pruned "+latest.String()
		}
	}
	size := ui.Figure{Label: "In the database", Value: ui.Bytes(st.Bytes), Note: "Tables and indexes"}
	if len(st.Unmeasured()) > 0 {
		size.Note, size.Tone, growth.Note = "At least: a worker does not answer", ui.Warn, "Not known without every worker"
	}
	return []ui.Figure{size, growth, pruned, last}
}

// lastEnded is the newest prune that is no longer running.
func lastEnded(st retention.Storage) (retention.Record, bool) {
	at := slices.IndexFunc(st.Prunes, func(r retention.Record) bool { return r.FinishedAt != nil })
	if at < 0 {
		return retention.Record{}, false
	}
	return st.Prunes[at], true
}

func age(d time.Duration) string {
	const day = 24 * time.Hour
	if d%day == 0 {
		return ui.Plural(int64(d/day), "day", "days")
	}
	return ui.Duration(d)
}

func refresh(st retention.Storage) time.Duration {
	if len(st.Prunes) > 0 && st.Prunes[0].FinishedAt == nil {
		return 2 * time.Second
	}
	return 5 * time.Second
}
