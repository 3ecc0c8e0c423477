package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/bench"
)

const (
	// patterns is how many times the real events are repeated to make the large ledger.
	patterns = 100
	span     = 20 * 24 * time.Hour
)

// A history fills a ledger faster than the receiver could. A hundredth of its events really are received, delivered and
// indexed; the rest are copies of their rows under other ids, times and hashes, which land in the indexes as new events do.
type history struct {
	real, lastID int64
	copies       int
	ends         time.Time
}

// copyRows adds the @n-th copy of every real event, whose ids go up to @last, in the @step that begins at @at.
var copyRows = []string{
	`INSERT INTO hookledger.events OVERRIDING SYSTEM VALUE
	 SELECT id + @shift, TIME(id), hashint8extended(entity_term, @n), version, phase, version_is_time,
	        substr(sha256(key || int8send(@n)), 1, 24), source, tenant, event_id || @n::bigint, type, entity || @n::bigint, origin,
	        routing, api_version, unreadable, sha256(body_sha256 || int8send(@n)), fingerprint, trail
	 FROM hookledger.events WHERE id <= @last`,
	`INSERT INTO hookledger.bodies SELECT event_id + @shift, TIME(event_id), sha256(sha256 || int8send(@n)), headers, body, unpacked_size, packed
	 FROM hookledger.bodies WHERE event_id <= @last`,
	`INSERT INTO hookledger.settled
	 SELECT event_id + @shift, id + @shift, TIME(event_id), TIME(event_id), replay_id, generation, route, outcome, skipped, body_sha256,
	        filtered, http_status, token, TIME(event_id), step, worker
	 FROM hookledger.settled WHERE event_id <= @last`,
	`INSERT INTO hookledger.entity_marks
	 SELECT substr(sha256(key || int8send(@n)), 1, 16), source, ARRAY[version, phase, 0, id + @shift], '{}'
	 FROM hookledger.events WHERE id <= @last`,
	`INSERT INTO hookledger.search_terms SELECT hashint8extended(term, @n), event_id + @shift FROM public.real_terms ORDER BY 1`,
	`INSERT INTO hookledger.payment_facts
	 SELECT event_id + @shift, hashint8extended(owner_term, @n), hashint8extended(link_term, @n), hashint8extended(twin, @n),
	        extract(epoch FROM TIME(event_id)) * 1e6, hashint8extended(object_term, @n), hashint8extended(order_term, @n), invoice_term, is_payment, fact,
	        hashint8extended(card_twin, @n), packed
	 FROM hookledger.payment_facts WHERE event_id <= @last`,
	// One event in 200 has a case, and one case in 20 is open.
	`INSERT INTO hookledger.cases (opened_at, kind, source, tenant, customer, payments, event_id, summary, figures, rank, urgent_at, closed_at, resolution)
	 SELECT TIME(id), 'double_charge', source, tenant, 'cus_' || id + @shift, ARRAY[entity || @n::bigint], id + @shift, 'Charged twice.',
	        CASE WHEN is_open THEN 'owed' ELSE '' END, 2, TIME(id),
	        CASE WHEN NOT is_open THEN TIME(id) END, CASE WHEN is_open THEN '' ELSE 'mended' END
	 FROM hookledger.events, LATERAL (SELECT (id + @shift) % 4000 = 0) AS c (is_open) WHERE id <= @last AND (id + @shift) % 200 = 0`,
}

func (s *suite) newHistory(ctx context.Context, subject *bench.Subject) (history, error) {
	h := history{real: int64(s.Events / patterns), ends: time.Now().Add(-time.Hour)}
	if _, err := subject.Measure(ctx, bench.Load{Source: bench.Live, Connections: bench.Connections, Events: int(h.real)}); err != nil {
		return h, err
	}
	if err := subject.Pool.QueryRow(ctx, "SELECT max(id) FROM hookledger.events").Scan(&h.lastID); err != nil {
		return h, err
	}
	_, err := subject.Pool.Exec(ctx, fmt.Sprintf(`
		CREATE TABLE public.real_terms AS TABLE hookledger.search_terms;
		SELECT setval('hookledger.events_id_seq', %[1]d), setval('hookledger.delivery_ids', %[1]d);
		INSERT INTO hookledger.traffic (minutes, minute, source, received, delivered)
		SELECT minutes, date_bin('15 minutes', now(), 'epoch') - n * interval '1 minute', source, 70 * minutes, 70 * minutes
		FROM unnest(ARRAY[1, 15]) minutes, generate_series(60, 60 * 24 * 31, minutes) n, unnest(ARRAY['live', 'held']) source`, h.lastID*patterns))
	return h, err
}

// timeAt returns the moment at which a share of the copies had arrived.
func (h history) timeAt(share float64) time.Time {
	return h.ends.Add(-time.Duration(float64(span) * (1 - share)))
}

func (h *history) growTo(ctx context.Context, subject *bench.Subject, events int) error {
	for int64(h.copies+1)*h.real < int64(events) {
		args := pgx.NamedArgs{
			"n": h.copies + 1, "last": h.lastID, "shift": int64(h.copies+1) * h.lastID,
			"at": h.timeAt(float64(h.copies) / (patterns - 1)), "step": span / (patterns - 1) / time.Duration(h.lastID+1),
		}
		var batch pgx.Batch
		for _, sql := range copyRows {
			batch.Queue(strings.ReplaceAll(sql, "TIME(", "(@at::timestamptz + @step::interval * "), args)
		}
		if err := subject.Pool.SendBatch(ctx, &batch).Close(); err != nil {
			return fmt.Errorf("growing the ledger: %w", err)
		}
		h.copies++
	}
	// A ledger that took weeks to grow has been vacuumed along the way.
	_, err := subject.Pool.Exec(ctx, "VACUUM ANALYZE")
	return err
}
