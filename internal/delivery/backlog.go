package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

// A Backlog counts unfinished deliveries.
type Backlog struct {
	Pending, Processing, Failed, Dead int64
	// OldestWait is over those that are not dead.
	OldestWait time.Duration
}

// Waiting counts the deliveries that will go on by themselves.
func (b Backlog) Waiting() int64 { return b.Pending + b.Processing + b.Failed }

// Backlogs are the same deliveries, counted three ways.
type Backlogs struct {
	Total                   Backlog
	BySource, ByDestination map[string]Backlog
}

// Backlogs counts the unfinished deliveries.
func (d *Actions) Backlogs(ctx context.Context) (Backlogs, error) {
	ready, err := d.readySurvey(ctx)
	if ready == nil && err == nil {
		return readBacklogs(ctx, d.pool, d.settings.Load().Names)
	}
	rows := make([]db.CountUnfinishedRow, len(ready))
	for i, row := range ready {
		rows[i] = countOf(row)
	}
	return sumUp(rows, config.Names{}), err // A survey has names already.
}

func readBacklogs(ctx context.Context, on db.DBTX, names config.Names) (Backlogs, error) {
	rows, err := db.New(on).CountUnfinished(ctx)
	if err != nil {
		return Backlogs{}, fmt.Errorf("counting unfinished deliveries: %w", err)
	}
	return sumUp(rows, names), nil
}

func countOf(row db.SurveyUnfinishedRow) db.CountUnfinishedRow {
	return db.CountUnfinishedRow{Source: row.Source, Destination: row.Destination, Status: row.Status, Deliveries: row.Deliveries, Oldest: row.Oldest, Now: row.Now}
}

func sumUp(rows []db.CountUnfinishedRow, names config.Names) Backlogs {
	all := Backlogs{BySource: map[string]Backlog{}, ByDestination: map[string]Backlog{}}
	for _, row := range rows {
		row.Source, row.Destination = names.Sources.Name(row.Source), names.Destinations.Name(row.Destination)
		all.Total = all.Total.with(row)
		all.BySource[row.Source] = all.BySource[row.Source].with(row)
		all.ByDestination[row.Destination] = all.ByDestination[row.Destination].with(row)
	}
	return all
}

func (b Backlog) with(row db.CountUnfinishedRow) Backlog {
	switch ledger.Status(row.Status) {
	case ledger.Pending:
		b.Pending += row.Deliveries
	case ledger.Processing:
		b.Processing += row.Deliveries
	case ledger.Failed:
		b.Failed += row.Deliveries
	default:
		b.Dead += row.Deliveries
		return b
	}
	b.OldestWait = max(b.OldestWait, row.Now.Sub(row.Oldest))
	return b
}
