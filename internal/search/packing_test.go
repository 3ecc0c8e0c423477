package search_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/search/packtest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestPackedFactsComeBackAsTheSameRows(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	var bodies []string
	for i := range 1300 {
		bodies = append(bodies, charge(fmt.Sprint(i), fmt.Sprintf(`"invoice":"in_%d","payment_method_details":{"card":{"last4":"%04d","fingerprint":"f"}},`, i/2, i)))
		if i%7 == 0 {
			bodies = append(bodies, fmt.Sprintf(`{"id":"evt_plain%d","type":"ping","livemode":true}`, i))
		}
	}
	const facts = "SELECT f::text FROM hookledger.payment_facts f ORDER BY event_id"
	const seen = "SELECT (event_id, owner_term, link_term, object_term, invoice_term, is_payment)::text FROM hookledger.all_facts ORDER BY event_id"
	ids := p.receive(bodies[:150]...)
	packtest.All(t, p.pool) // It ends inside a block.
	ids = append(ids, p.receive(bodies[150:]...)...)
	unpack := func() {
		must(0, pgx.BeginFunc(t.Context(), p.pool, func(tx pgx.Tx) error { return search.Unpack(t.Context(), tx, ids) }))
	}
	unpack()
	rows, seenInRows := column[string](p, facts), column[string](p, seen)

	packtest.All(t, p.pool)
	if left := p.facts(); len(rows) != 1300 || len(left) > 0 || !slices.Equal(column[string](p, seen), seenInRows) {
		t.Errorf("of %d facts, %d are still rows, or SQL sees others now", len(rows), len(left))
	}
	if unpack(); !slices.Equal(column[string](p, facts), rows) {
		t.Error("the rows have changed")
	}
}

func TestAFactThatPackingWouldHideStaysARow(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	ids := p.receive(charge("usual", ""), charge("no_ending", `"payment_method_details":{"card":{"fingerprint":"f"}},`),
		strings.ReplaceAll(charge("future", ""), "1790000000", "7000000000"))
	if packtest.All(t, p.pool); !slices.Equal(p.facts(), ids[1:]) {
		t.Errorf("of %v, these are rows: %v", ids, p.facts())
	}
}

func TestAPackedEventIsIndexedAgainLikeAnyOther(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop+"search = ['body:data.object.seat']")
	p.settle()
	ids := p.receive(charge("a", `"seat":"row 9","door":"north",`), charge("b", `"seat":"row 9",`))
	for _, again := range []func(){
		func() { p.exec("INSERT INTO hookledger.index_queue (event_ids) VALUES ($1)", ids[:1]); p.receive() },
		func() { p.reload(shop + "search = ['body:data.object.door']"); p.settle() },
	} {
		packtest.All(t, p.pool)
		if again(); !slices.Equal(column[int64](p, "SELECT event_id FROM hookledger.all_facts ORDER BY 1"), ids) {
			t.Errorf("the facts of %v are %v", ids, column[int64](p, "SELECT event_id FROM hookledger.all_facts"))
		}
	}
	if got := fmt.Sprint(p.find("row 9"), p.find("north"), p.find("cus_1")); got != fmt.Sprint([]int64{}, ids[:1], []int64{ids[1], ids[0]}) {
		t.Errorf("the old field, the new one and the customer find %s", got)
	}
}

func TestPackedTermsAnswerAsTheirRowsWould(t *testing.T) {
	t.Parallel()
	if pgtest.OnCitus() {
		t.Skip("a spread ledger's terms are not packed")
	}
	p, random := newProcess(t, shop), rand.New(rand.NewPCG(1, 2))
	q, ctx := db.New(p.pool), t.Context()
	common := []int64{math.MinInt64, -5, 7, 8, math.MaxInt64} // Each fills several runs.
	terms := slices.Clone(common)
	for range 300 {
		terms = append(terms, int64(random.Uint64()))
	}
	under := map[int64][]int64{}
	for round := range int64(4) {
		var rows db.AddMissingSearchTermsParams
		for id := round*500 + 1; id <= (round+1)*500; id++ {
			for _, term := range []int64{common[random.IntN(5)], terms[5+random.IntN(300)]} {
				under[term], rows.Terms, rows.EventIds = append(under[term], id), append(rows.Terms, term), append(rows.EventIds, id)
			}
		}
		rows.Terms, rows.EventIds = append(rows.Terms, 7), append(rows.EventIds, under[7][0]) // From the second round on, in both forms.
		must(0, q.AddMissingSearchTerms(ctx, rows))
		next := db.PackTermsParams{AfterTerm: math.MinInt64, LastID: (round+1)*500 - 100, Most: 330}
		must(0, q.RaisePackedUntil(ctx, db.RaisePackedUntilParams{LastEvent: next.LastID}))
		for {
			reached, err := q.PackTerms(ctx, next)
			if errors.Is(err, pgx.ErrNoRows) {
				break
			}
			next.AfterTerm, next.AfterEvent = must(reached, err).AfterTerm, reached.AfterEvent
		}

		// One term goes from an event, and all from some others.
		term, erased := common[round], []int64{1 + round, 300 + round, (round+1)*500 - 101}
		must(0, q.RemoveSearchTerms(ctx, db.RemoveSearchTermsParams{Terms: []int64{term}, EventIds: under[term][20:21]}))
		under[term] = slices.Delete(under[term], 20, 21)
		must(0, errors.Join(q.RemovePackedTermsOfEvents(ctx, erased), q.RemoveTermsOfEvents(ctx, erased)))
		for term, ids := range under {
			under[term] = slices.DeleteFunc(ids, func(id int64) bool { return slices.Contains(erased, id) })
		}
	}
	if counts := column[int64](p, "SELECT count(*) FROM hookledger.search_terms UNION ALL SELECT count(*) FROM hookledger.packed_terms"); counts[0] > 200+160 || counts[1] > 26 { // The newest events, and the run that last lost a term.
		t.Errorf("rows and runs: %v", counts)
	}

	for _, term := range slices.Concat(terms[:40], slices.Repeat(common, 10), []int64{6}) {
		all, pivot := under[term], random.Int64N(2002)
		at, own := slices.BinarySearch(all, pivot)
		after := all[at:]
		if own {
			after = after[1:]
		}
		found := func(side, most string) []int64 {
			return column[int64](p, fmt.Sprintf("SELECT DISTINCT event_id FROM hookledger.events_under('{%d}', '{%d}', '%s', %s) ORDER BY 1", term, pivot, side, most))
		}
		first := func(ids []int64) []int64 { return ids[:min(3, len(ids))] }
		last := func(ids []int64) []int64 { return ids[max(0, len(ids)-3):] }
		if !slices.Equal(found("apart", "NULL"), slices.Concat(all[:at], after)) ||
			!slices.Equal(last(found("before", "3")), last(all[:at])) || !slices.Equal(first(found("after", "3")), first(after)) {
			t.Errorf("around %d, term %d has %v and %v, want %v and %v", pivot, term, found("before", "3"), found("after", "3"), last(all[:at]), first(after))
		}
	}
}

func TestADamagedBodyIsCountedAsUnread(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	p.settle()
	ids := p.receive(charge("a", ""), charge("b", ""))
	p.exec(`UPDATE hookledger.bodies SET packed = '\x01ff' WHERE event_id = $1`, ids[0])
	if found := must(p.Scan(t.Context(), search.Scan{Query: "data.object.customer=cus_1"})); len(found.Hits) != 1 || found.Unread != 1 {
		t.Errorf("%+v", found)
	}
	p.reload(shop + "search = ['body:data.object.seat']")
	if p.settle(); !slices.Equal(column[int64](p, "SELECT unread FROM hookledger.index_rules"), []int64{1}) || !slices.Equal(p.facts(), ids) {
		t.Errorf("after a run, the facts of %v are %v", ids, p.facts())
	}
}
