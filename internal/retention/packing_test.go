package retention

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestHistoryIsPackedOnceEnoughOfItIsOldUnderBothAges(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	store := func(name string, at time.Time, count int) {
		var bodies []string
		for i := range count {
			bodies = append(bodies, charge(fmt.Sprint("ch_", name, i), fmt.Sprint("cus_", name, i)))
		}
		f.claimAll(at, bodies...)
		f.index()
	}
	wantRows := func(when string, request Request, rows int64) {
		t.Helper()
		if f.prune(request); f.count("payment_facts") != rows {
			t.Errorf("%s, %d facts are rows, want %d", when, f.count("payment_facts"), rows)
		}
	}
	old := f.oldMonth(500 * day)
	store("a", old, packAtLeast-1)
	wantRows("with too few", Request{}, packAtLeast-1)
	store("b", old, 1)
	store("c", f.oldMonth(200*day), 5)
	wantRows("after a dry run", Request{DryRun: true}, packAtLeast+5)
	f.exec("INSERT INTO hookledger.processes (name, up_since, seen_at, version, settings_hash) VALUES ('older', now(), now(), 'v1', '')")
	wantRows("beside an older release", Request{}, packAtLeast+5)
	f.exec("UPDATE hookledger.processes SET stopped = true; UPDATE hookledger.case_backlog SET before_id = 7")
	wantRows("while old facts are checked for cases", Request{}, packAtLeast+5)
	f.exec("UPDATE hookledger.case_backlog SET before_id = 0")
	wantRows("at last", Request{}, 5)
	f.check(pgx.BeginFunc(t.Context(), f.pool, func(tx pgx.Tx) error { return search.Unpack(t.Context(), tx, []int64{150}) }))
	wantRows("with a few unpacked", Request{}, 105)
	f.exec("INSERT INTO hookledger.index_rules (source, rule, version, finished_at, done) VALUES ('billing', '{}', 1, now(), 2005)")
	wantRows("after a reindexing", Request{}, 5)

	page, err := f.ledger.List(t.Context(), ledger.Filter{Terms: search.Parse("cus_a77")})
	if f.check(err); len(page.Events) != 1 || page.Events[0].EventID != "evt_ch_a77" || !pgtest.OnCitus() && f.count("search_terms") != 5 {
		t.Errorf("%d terms are rows, and a packed customer has %+v", f.count("search_terms"), page.Events)
	}
}
