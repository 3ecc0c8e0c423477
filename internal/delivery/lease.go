package delivery

import (
	"context"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
)

// A Row names an unfinished delivery as somebody last saw it. It has moved if its token has changed since.
type Row struct {
	EventID, ID, Token int64
}

// A lease is the right to run one step of one delivery, under the settings that held when it was taken.
type lease struct {
	db.LeaseStepsRow
	route       *config.Route
	destination *config.Destination
	source      *config.Source
	term        time.Duration
	lane        *lane // Nil unless the destination is a function.
	// confirmedAt is a moment, by this process's clock, from which the lease is known to last a whole term. It is
	// guarded by heldLeases.
	confirmedAt time.Time
	// takenAt is when it was leased. cutOff ends its step, and is nil until that starts; heldLeases guards it too.
	takenAt time.Time
	cutOff  context.CancelFunc
}

func (l *lease) row() Row { return Row{l.EventID, l.ID, l.Token} }

// heldLeases are the leases whose results this process has not recorded yet.
type heldLeases struct {
	mu     sync.Mutex
	leases map[Row]*lease
}

func (h *heldLeases) add(leases []*lease, at time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.leases == nil {
		h.leases = map[Row]*lease{}
	}
	for _, l := range leases {
		l.takenAt, l.confirmedAt = at, at
		h.leases[l.row()] = l
	}
}

func (h *heldLeases) remove(results []result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range results {
		delete(h.leases, r.Row)
	}
}

// mayHaveLapsed reports whether the process was frozen or cut off for so long that another may have the delivery now.
func (h *heldLeases) mayHaveLapsed(l *lease) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Since(l.confirmedAt) > l.term
}

// ageing returns the leases that have used a quarter of their term, by delivery id. Most steps end before that, and
// are never renewed.
func (h *heldLeases) ageing() map[int64]*lease {
	h.mu.Lock()
	defer h.mu.Unlock()
	ageing := map[int64]*lease{}
	for _, l := range h.leases {
		if other := ageing[l.ID]; time.Since(l.confirmedAt) > l.term/4 && (other == nil || other.Token < l.Token) {
			ageing[l.ID] = l
		}
	}
	return ageing
}

func (h *heldLeases) confirm(l *lease, at time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	l.confirmedAt = at
}

func (w *Workers) renewEvery() time.Duration {
	return min(time.Second, w.Settings.Load().Server.Lease/8)
}

func (w *Workers) renew(ctx context.Context) error {
	ageing := w.leases.ageing()
	if len(ageing) == 0 {
		return nil
	}
	var params db.RenewLeasesParams
	for _, l := range ageing {
		params.EventIds, params.Ids, params.Tokens = append(params.EventIds, l.EventID), append(params.Ids, l.ID), append(params.Tokens, l.Token)
		params.Lease = max(params.Lease, l.term)
	}
	var (
		began   = time.Now()
		renewed []int64
	)
	err := db.Pipeline(ctx, w.Pool, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) { renewed, err = q.RenewLeases(ctx, params); return err })
	if err != nil {
		return err
	}
	for _, id := range renewed {
		w.leases.confirm(ageing[id], began)
	}
	return nil
}
