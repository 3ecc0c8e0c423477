package alert

import (
	"context"
	"fmt"

	"github.com/hookledger/hookledger/internal/db"
)

func (r *runner) findConflicts(ctx context.Context, _ scene) (causes []cause, err error) {
	var rows []db.FindOpenConflictsRow
	err = db.Pipeline(ctx, r.Pool, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) { rows, err = q.FindOpenConflicts(ctx, countLimit); return err })
	for _, row := range rows {
		causes = append(causes, cause{
			subject: row.Source, source: row.Source,
			text: fmt.Sprintf("%s at %s: a known event came again with other content. The first copy stands until somebody accepts the other.",
				capped(row.Copies, "conflict is open", "conflicts are open"), row.Source),
			allClear: fmt.Sprintf("Every conflict at %s has been accepted or dismissed.", row.Source),
			path:     link("/conflicts", "source", row.Source),
		})
	}
	return causes, err
}
