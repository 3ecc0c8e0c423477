package condition

import (
	"context"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

// workerPatience keeps a worker that hangs from holding up the dashboard.
const workerPatience = 2 * time.Second

func (s *Service) findSilentWorkers(ctx context.Context, _ Query) ([]Condition, error) {
	if spread, err := db.New(s.Pool).IsSpread(ctx); !spread {
		return nil, err
	}
	var silent []string
	err := db.Pipeline(ctx, s.Pool,
		func(q *db.Queries) error {
			return q.LimitTransaction(ctx, db.LimitTransactionParams{StatementMs: workerPatience.Milliseconds()})
		},
		func(q *db.Queries) (err error) { silent, err = q.SilentWorkers(ctx); return err })
	text := "The coordinator gets no answer from " + strings.Join(silent, ", ") + ". Webhooks whose bodies belong there are answered 503."
	if db.IsCancelled(err) && ctx.Err() == nil {
		text = "The coordinator has waited " + workerPatience.String() + " for one of its workers. Webhooks whose bodies belong there may be answered 503."
	} else if len(silent) == 0 {
		return nil, err
	}
	return []Condition{{Text: text, AllClear: "Every Citus worker answers again."}}, nil
}
