package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

const (
	latestSettled = 500
	// idSkew is more than a claim can last, and so how far the order of ids can differ from that of times.
	idSkew = 20 * time.Second
)

func newestFirst(a, b position) int { return cmp.Or(b.at.Compare(a.at), cmp.Compare(b.id, a.id)) }

// settledCandidates spares a listing the walk through a backlog of newer events. An event that has settled either has a
// settled delivery, or never had a delivery. So it takes the latest of the first kind by their ids, and walks by time only
// from where those end. The second kind has indexes of its own.
func (l *Ledger) settledCandidates(ctx context.Context, params db.CandidatesByTimeParams, withoutDeliveries bool) ([]position, error) {
	var latest []db.LatestWithSettledDeliveryRow
	err := l.planned(ctx, func(q *db.Queries) (err error) {
		latest, err = q.LatestWithSettledDelivery(ctx, latestSettled)
		return err
	})
	if err != nil {
		return nil, err
	}
	var (
		found []position
		walks []db.CandidatesByTimeParams
	)
	before, older := position{at: params.BeforeTime, id: params.BeforeID}, params
	for _, row := range latest {
		if p := (position{at: row.ReceivedAt, id: row.ID}); newestFirst(before, p) < 0 && !p.at.Before(params.Since) {
			found = append(found, p)
		}
		if end := row.ReceivedAt.Add(idSkew); end.Before(older.BeforeTime) {
			older.BeforeTime = end
		}
	}
	if len(latest) == latestSettled {
		walks = append(walks, older)
	}
	if withoutDeliveries {
		for _, routing := range []Routing{Unrouted, Recorded} {
			params.Routing = string(routing)
			walks = append(walks, params)
		}
	}
	for _, walk := range walks {
		more, err := l.byTime(ctx, walk)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	slices.SortFunc(found, newestFirst)
	found = slices.CompactFunc(found, func(a, b position) bool { return a.id == b.id })
	return found[:min(len(found), int(params.RowLimit))], nil
}
