package search_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/internal/traffic"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// shop is the settings of one source, to which a test can add keys.
const shop = "[sources.shop]\nprovider = 'stripe'\nsecrets = ['s3cret']\n"

// A process is a Service as one replica holds it.
type process struct {
	*search.Service
	t        testing.TB
	pool     *pgxpool.Pool
	settings *config.Live
	intake   *intake.Intake
	loops    []loop.Loop
}

var discard = slog.New(slog.DiscardHandler)

func newProcess(t testing.TB, settings string) process { return processOn(t, pgtest.Pool(t), settings) }

func processOn(t testing.TB, pool *pgxpool.Pool, text string) process {
	settings := config.NewLive(must(config.Parse([]byte(text))))
	in := intake.New(pool, pool, traffic.New(pool, settings, discard))
	s := search.New(pool, settings, ledger.New(pool, settings), in, payments.Track, discard)
	return process{s, t, pool, settings, in, s.Loops()}
}

func (p process) reload(text string) { p.settings.Store(must(config.Parse([]byte(text)))) }

// round runs one round of one of the process's loops.
func (p process) round(name string) error {
	return p.loops[slices.IndexFunc(p.loops, func(l loop.Loop) bool { return l.Name == name })].Round(p.t.Context())
}

func (p process) recordRules() { must(0, p.round("recording index rules")) }

// settle records the process's rules, and finishes the runs that this starts.
func (p process) settle() {
	p.recordRules()
	err := loop.ErrMore
	for errors.Is(err, loop.ErrMore) {
		err = p.round("indexing again")
	}
	must(0, err)
}

// find gives the ids of the events that a query finds, newest first.
func (p process) find(query string) (ids []int64) {
	for _, event := range must(ledger.New(p.pool, p.settings).List(p.t.Context(), ledger.Filter{Terms: search.Parse(query)})).Events {
		ids = append(ids, event.ID)
	}
	return ids
}

// must is for steps that are not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// charge is the event evt_NAME about the charge ch_NAME, with more fields of that charge.
func charge(name, more string) string {
	return fmt.Sprintf(`{"id":"evt_%s","type":"charge.succeeded","created":1790000000,"livemode":true,"data":{"object":{%s
		"id":"ch_%[1]s","object":"charge","created":1790000000,"customer":"cus_1","amount":4900,"currency":"usd","status":"succeeded","captured":true}}}`, name, more)
}

// dispute is an event about the dispute dp_1, made at the given second.
func dispute(status string, at int) string {
	return fmt.Sprintf(`{"id":"evt_dp%d","type":"charge.dispute.updated","created":%d,"livemode":true,"data":{"object":{"id":"dp_1","object":"dispute",
		"charge":"ch_a","payment_intent":"pi_a","amount":4900,"currency":"usd","status":%q,"evidence_details":{"due_by":1790900000}}}}`, at, 1_790_000_000+at, status)
}

// claimFrom stores events without indexing them, and gives their ledger ids.
func (p process) claimFrom(name string, header http.Header, bodies ...string) (ids []int64) {
	source := p.settings.Load().Sources[name]
	var arrivals []intake.Arrival
	for _, body := range bodies {
		arrivals = append(arrivals, intake.Arrival{
			Source: source, Origin: ledger.OriginWebhook, Header: header, Body: []byte(body), Identity: source.Sender.Identify(header, []byte(body)),
		})
	}
	for _, claimed := range must(p.intake.ClaimAll(p.t.Context(), arrivals)) {
		ids = append(ids, claimed.ID)
	}
	return ids
}

func (p process) claim(bodies ...string) []int64 { return p.claimFrom("shop", nil, bodies...) }

func (p process) receive(bodies ...string) []int64 {
	ids := p.claim(bodies...)
	for must(p.Index(p.t.Context())) > 0 {
		continue
	}
	return ids
}

func (p process) exec(statement string, args ...any) {
	must(p.pool.Exec(p.t.Context(), statement, args...))
}

func column[T any](p process, query string) []T {
	return must(pgx.CollectRows(must(p.pool.Query(p.t.Context(), query)), pgx.RowTo[T]))
}

// stored is every row of the index, as text.
func (p process) stored() []string {
	rows := slices.Concat(
		column[string](p, `SELECT format('term (%s,%s)', event_id, term) FROM hookledger.search_terms`),
		column[string](p, `SELECT 'dispute ' || (source, tenant, id, event_id, as_of, stage, due_by, lapses, open, payment_term, purchase_term)::text FROM hookledger.disputes`))
	facts := column[[]byte](p, "SELECT coalesce(packed, convert_to(fact, 'UTF8')) FROM hookledger.payment_facts ORDER BY event_id")
	for i, columns := range column[string](p, `SELECT (event_id, owner_term, link_term, twin, paid_at, object_term, order_term, invoice_term, is_payment)::text
		FROM hookledger.payment_facts ORDER BY event_id`) {
		rows = append(rows, fmt.Sprintf("fact %s %s", columns, must(json.Marshal(must(money.ReadStored(facts[i]))))))
	}
	slices.Sort(rows)
	return rows
}
