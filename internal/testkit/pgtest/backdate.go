package pgtest

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Backdate makes stored events look as if they had been received at another time.
func Backdate(t testing.TB, pool *pgxpool.Pool, at time.Time, eventIDs ...int64) {
	t.Helper()
	var batch pgx.Batch
	batch.Queue("UPDATE hookledger.bodies SET received_at = $1 WHERE event_id = ANY($2)", at, eventIDs)
	batch.Queue("UPDATE hookledger.index_queue SET queued_at = $1 WHERE event_ids && $2", at, eventIDs)
	batch.Queue("UPDATE hookledger.events SET received_at = $1 WHERE id = ANY($2)", at, eventIDs)
	err := pool.SendBatch(t.Context(), &batch).Close()
	if err != nil {
		t.Fatalf("backdating events: %v", err)
	}
}
