package retention

import (
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/internal/traffic"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const day = 24 * time.Hour

// Only events of the type "work" get a delivery, and nothing here finishes it.
const baseSettings = `
[sources.billing]
provider = "stripe"
secrets = ["whsec_test"]
[destinations.app]
url = "http://127.0.0.1:1/"
[routes.work]
source = "billing"
types = ["work"]
steps = ["app"]
[retention]
`

type fixture struct {
	*Service
	t      *testing.T
	ledger *ledger.Ledger
	intake *intake.Intake
	search *search.Service
}

func newFixture(t *testing.T, retention string) *fixture {
	t.Helper()
	return fixtureOn(t, pgtest.Pool(t), retention)
}

func fixtureOn(t *testing.T, pool *pgxpool.Pool, retention string) *fixture {
	t.Helper()
	settings, err := config.Parse([]byte(baseSettings + retention))
	if err != nil {
		t.Fatal(err)
	}
	live, log := config.NewLive(settings), slog.New(slog.DiscardHandler)
	l, in := ledger.New(pool, live), intake.New(pool, pool, traffic.New(pool, live, log))
	return &fixture{Service: New(pool, live, loop.NewRunner(log), log), t: t, ledger: l, intake: in, search: search.New(pool, live, l, in, payments.Track, log)}
}

func ago(d time.Duration) time.Time { return time.Now().Add(-d) }

func stripeEvent(id, eventType, object string) string {
	return fmt.Sprintf(`{"id":%q,"object":"event","type":%q,"created":1700000000,"livemode":true,"data":{"object":%s}}`, id, eventType, object)
}

func plain(id string) string {
	return stripeEvent(id, "product.updated", `{"id":"prod_1","object":"product"}`)
}
func work(id string) string { return stripeEvent(id, "work", `{}`) }

func charge(id, customer string) string {
	return stripeEvent("evt_"+id, "charge.succeeded", fmt.Sprintf(
		`{"id":%q,"object":"charge","customer":%q,"amount":3000,"currency":"usd","paid":true,"captured":true,"status":"succeeded","created":1700000000}`, id, customer))
}

func (f *fixture) claimAll(at time.Time, bodies ...string) []intake.Claimed {
	f.t.Helper()
	source, header := f.settings.Load().Sources["billing"], http.Header{"Content-Type": {"application/json"}}
	arrivals := make([]intake.Arrival, len(bodies))
	for i, body := range bodies {
		arrivals[i] = intake.Arrival{
			Source: source, Origin: ledger.OriginWebhook, Header: header, Body: []byte(body),
			Identity: source.Sender.Identify(header, []byte(body)),
		}
	}
	claimed, err := f.intake.ClaimAll(f.t.Context(), arrivals)
	f.check(err)
	var ids []int64
	for _, c := range claimed {
		if c.Verdict == intake.Accepted {
			ids = append(ids, c.ID)
		}
	}
	if !at.IsZero() {
		pgtest.Backdate(f.t, f.pool, at, ids...)
	}
	return claimed
}

// store claims and indexes an event, and returns its id.
func (f *fixture) store(at time.Time, body string) int64 {
	f.t.Helper()
	id := f.claimAll(at, body)[0].ID
	f.index()
	return id
}

func (f *fixture) storeMany(at time.Time, n int) {
	f.t.Helper()
	bodies := make([]string, n)
	for i := range bodies {
		bodies[i] = plain(fmt.Sprint("evt_many_", i))
	}
	f.claimAll(at, bodies...)
	f.index()
}

func (f *fixture) index() {
	f.t.Helper()
	for f.count("index_queue") > 0 {
		_, err := f.search.Index(f.t.Context())
		f.check(err)
	}
}

// oldMonth makes the partition of a month long past, and returns a time in it.
func (f *fixture) oldMonth(age time.Duration) time.Time {
	f.t.Helper()
	m := monthOf(ago(age))
	pgtest.Eventually(f.t, "the partition is made", func() bool { return f.makeMonth(f.t.Context(), m) == nil })
	return m.start().Add(day)
}

func (f *fixture) hasMonth(at time.Time) bool {
	f.t.Helper()
	var exists bool
	f.check(f.pool.QueryRow(f.t.Context(), "SELECT to_regclass($1) IS NOT NULL", monthOf(at).table()).Scan(&exists))
	return exists
}

func (f *fixture) prune(request Request) Report {
	f.t.Helper()
	request.Actor = audit.CommandLine
	report, err := f.Prune(f.t.Context(), request)
	f.check(err)
	return report
}

func (f *fixture) hasBody(id int64) bool {
	f.t.Helper()
	_, err := f.ledger.Body(f.t.Context(), id, nil)
	if fault.CodeOf(err) != fault.CodeGone {
		f.check(err)
	}
	return err == nil
}

// count takes a table, with a WHERE clause if it likes.
func (f *fixture) count(rows string) (n int64) {
	f.t.Helper()
	f.check(f.pool.QueryRow(f.t.Context(), "SELECT count(*) FROM hookledger."+rows).Scan(&n))
	return n
}

func (f *fixture) exec(statement string, args ...any) {
	f.t.Helper()
	_, err := f.pool.Exec(f.t.Context(), statement, args...)
	f.check(err)
}

// hold runs a statement in a transaction that stays open until commit is called.
func (f *fixture) hold(statement string) (commit func()) {
	f.t.Helper()
	tx, err := f.pool.Begin(f.t.Context())
	f.check(err)
	f.t.Cleanup(func() { _ = tx.Rollback(f.t.Context()) })
	_, err = tx.Exec(f.t.Context(), statement)
	f.check(err)
	return func() { f.check(tx.Commit(f.t.Context())) }
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}
