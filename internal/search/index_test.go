package search_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestSeveralProcessesIndexEachEventOnce(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for range 3 {
		running.Go(func() { loop.NewRunner(discard).Run(ctx, p.Loops()...) })
	}
	defer running.Wait()
	defer stop()
	for i := range 60 {
		p.claim(charge(fmt.Sprint(i), ""), dispute("under_review", i))
	}
	pgtest.Eventually(t, "every event has its fact", func() bool {
		return len(column[int64](p, "SELECT event_id FROM hookledger.payment_facts")) == 120
	})
	if left := column[int64](p, "SELECT id FROM hookledger.index_queue"); len(left) > 0 {
		t.Errorf("queue rows left: %v", left)
	}
	if newest := column[int64](p, "SELECT as_of FROM hookledger.disputes"); !slices.Equal(newest, []int64{1_790_000_059e6}) {
		t.Errorf("the dispute stands at %v", newest)
	}
}

func (p process) facts() []int64 {
	return column[int64](p, "SELECT event_id FROM hookledger.payment_facts ORDER BY 1")
}

func TestAnEventThatTheDatabaseRefusesDoesNotBlockTheQueue(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	p.exec("ALTER TABLE hookledger.payment_facts ADD CHECK (position('ch_b' IN packed) = 0)")
	ids := p.receive(charge("a", ""), charge("b", ""), charge("c", ""))
	if got := p.facts(); !slices.Equal(got, []int64{ids[0], ids[2]}) {
		t.Errorf("of %v, these have facts: %v", ids, got)
	}
	if left := column[int64](p, "SELECT id FROM hookledger.index_queue"); len(left) > 0 {
		t.Errorf("queue rows left: %v", left)
	}
}

func TestAnEventIsLeftForAProcessThatKnowsItsSource(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	outdated := processOn(t, p.pool, strings.Replace(shop, "shop", "other", 1))
	ids := p.claim(charge("a", ""))
	if indexed := must(outdated.Index(t.Context())); indexed != 0 {
		t.Fatalf("a process without the source indexed %d events", indexed)
	}
	if p.receive(); !slices.Equal(p.facts(), ids) {
		t.Errorf("of %v, these have facts: %v", ids, p.facts())
	}
}
