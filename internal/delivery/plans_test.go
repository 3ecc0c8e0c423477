package delivery_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/search/packtest"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/internal/traffic"
)

const (
	seeded = 3000
	// insideFunctions stands for every statement of the schema's own functions.
	insideFunctions = "(inside functions)"
)

// hotQueries run for every event, or many times a second. Each must be seen, so that a rename cannot empty the test.
var hotQueries = []string{
	"ClaimEvents", "EventsByKey", "KeepCopies", "ReadBodies", "SettleDeliveries", "SettleAtOnce", "DestinationsWithWork", "LeaseSteps", "LoadSteps", "RecordAttempts",
	"AdvanceDeliveries", "RescheduleDeliveries", "WakeNextInLine", "EndWaitForCreate", "AddFaults",
	"AnyLeaseLapsed", "YieldIdleTurns", "EntitiesLeftWaiting", "EventsToRead", "CandidatesByTime", "CandidatesByTerm",
	"CandidatesByStatus", "EventsMatching", "EventsByID", "ListUnfinished", "AttemptsOfEvent", "SettledOfEvents",
	"SourceSpan", "TypesNeverSent", "EventsByTerms", "FactsOfEvents", "HandlingOfEvents",
	"TakePackedFacts", "EventsBesidePacked", "WatchedEvents", "PaymentsNear", "DeliveryOfEvents", "CasesByTerms", "OpenCases", "ClosedCases", "NotesOfSubjects", insideFunctions,
}

type planNode struct {
	Type    string     `json:"Node Type"`
	Table   string     `json:"Relation Name"`
	Index   string     `json:"Index Name"`
	Rows    float64    `json:"Actual Rows"`
	Removed float64    `json:"Rows Removed by Filter"`
	Loops   float64    `json:"Actual Loops"`
	Plans   []planNode `json:"Plans"`
}

// faults lists the nodes that scan a table that grows, or read a good part of it through an index.
func (n planNode) faults() (found []string) {
	grows := !slices.Contains([]string{"", "destinations", "processes", "index_rules", "case_backlog", "packed_until"}, n.Table)
	if read := (n.Rows + n.Removed) * n.Loops; grows && (n.Type == "Seq Scan" || read > seeded/3) {
		found = append(found, fmt.Sprintf("%s on %s %s read %.0f rows", n.Type, n.Table, n.Index, read))
	}
	for _, child := range n.Plans {
		found = append(found, child.faults()...)
	}
	return found
}

// planReader keeps the plans that the server reports for the statements that really ran, cached ones included.
type planReader struct {
	mu    sync.Mutex
	plans map[string][]planNode
}

func (r *planReader) notice(_ *pgconn.PgConn, notice *pgconn.Notice) {
	var explained struct {
		Query string `json:"Query Text"`
		Plan  planNode
	}
	_, text, _ := strings.Cut(notice.Message, "plan:")
	if json.Unmarshal([]byte(text), &explained) != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if words := strings.Fields(explained.Query); len(words) > 2 && r.plans != nil {
		name := words[2]
		if words[0] != "--" && strings.Contains(explained.Query, "hookledger.") {
			name = insideFunctions
		}
		r.plans[name] = append(r.plans[name], explained.Plan)
	}
}

func (r *planReader) during(work func()) map[string][]planNode {
	swap := func(plans map[string][]planNode) map[string][]planNode {
		r.mu.Lock()
		defer r.mu.Unlock()
		plans, r.plans = r.plans, plans
		return plans
	}
	swap(map[string][]planNode{})
	work()
	return swap(nil)
}

func explainedPool(t *testing.T) (*pgxpool.Pool, *planReader) {
	t.Helper()
	if pgtest.OnCitus() {
		t.Skip("Citus refuses to explain a claim while it runs it")
	}
	cluster := pgtest.Durable(t, "fsync = off", "autovacuum = off", "shared_preload_libraries = 'auto_explain'", "log_min_messages = fatal",
		"auto_explain.log_min_duration = 0", "auto_explain.log_analyze = on", "auto_explain.log_timing = off",
		"auto_explain.log_nested_statements = on", "auto_explain.log_format = json", "auto_explain.log_level = notice")
	var reader planReader
	poolSettings, err := pgxpool.ParseConfig(cluster.URL())
	must(t, err)
	poolSettings.ConnConfig.OnNotice, poolSettings.MaxConns = reader.notice, 3
	pool, err := pgxpool.NewWithConfig(t.Context(), poolSettings)
	must(t, err)
	t.Cleanup(pool.Close)
	return pool, &reader
}

func TestHotQueriesStayOnIndexesHoweverWrongTheStatisticsAre(t *testing.T) {
	t.Parallel()
	pool, reader := explainedPool(t)
	w := startWorkload(t, pool)

	exec := func(sql string) { _, err := pool.Exec(t.Context(), sql); must(t, err) }
	exec("ANALYZE") // The plans are made, and kept, for empty tables.
	w.round("empty")
	w.claim("customer.subscription.created", "done", seeded)
	w.claim("invoice.created", "held", seeded)
	w.claim("charge.captured", "packed", seeded)
	w.finish()
	packtest.All(t, pool)
	w.claim("charge.captured", "paid", seeded)
	w.finish()

	for _, statistics := range []string{"stale", "fresh"} {
		plans := reader.during(func() { w.round(statistics) })
		for _, name := range hotQueries {
			var faults []string
			for _, plan := range plans[name] {
				faults = append(faults, plan.faults()...)
			}
			if len(plans[name]) == 0 || len(faults) > 0 {
				t.Errorf("with %s statistics, %s ran %d times: %v", statistics, name, len(plans[name]), slices.Compact(faults))
			}
		}
		exec("ANALYZE")
	}
}

// A workload is the program's hot paths on a pool of the test's own.
type workload struct {
	t        *testing.T
	source   *config.Source
	intake   *intake.Intake
	ledger   *ledger.Ledger
	desk     *delivery.Actions
	workers  *delivery.Workers
	indexer  *search.Service
	payments *payments.Service
}

func startWorkload(t *testing.T, pool *pgxpool.Pool) workload {
	application := apptest.NewApplication(t)
	application.Answer(func(w http.ResponseWriter, call apptest.Call) {
		if strings.HasPrefix(call.EventID(), "flaky") && strings.HasSuffix(call.EventID(), ".updated") && call.Header.Get("Hookledger-Attempt") == "1" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	settings := config.NewLive(apptest.Parse(t, apptest.Settings{
		Route: "types = [\"customer.*\"]\nsteps = [\"app\", \"mail\"]\nretries = [\"1ms\", \"1ms\"]\nwait_for_create = \"1h\"",
		More: fmt.Sprintf("[destinations.mail]\nurl = %q\n[destinations.held]\nurl = %[1]q\n[routes.held]\nsource = \"in\"\ntypes = [\"invoice.*\"]\nsteps = [\"held\"]",
			application.URL),
	}.For(application)))
	log := slog.New(slog.DiscardHandler)
	l, counts := ledger.New(pool, settings), traffic.New(pool, settings, log)
	in := intake.New(pool, pool, counts)
	w := workload{
		t: t, source: settings.Load().Sources["in"], intake: in, ledger: l, desk: delivery.New(pool, settings, l), indexer: search.New(pool, settings, l, in, payments.Track, log),
		payments: payments.New(pool, settings, l),
		workers:  delivery.NewWorkers(delivery.WorkerOptions{Name: "test", Pool: pool, Ledger: l, Intake: in, Traffic: counts, Settings: settings, Log: log}),
	}
	must(t, w.desk.Pause(t.Context(), "held", operator, ""))
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.workers.Run(ctx, loop.NewRunner(log)) })
	t.Cleanup(func() { stop(); running.Wait() })
	return w
}

func (w workload) claim(eventType, prefix string, count int) []intake.Claimed {
	paidAt := int64(1790000000)
	if prefix == "paid" { // After all that is packed, or each would have its customer reviewed in full.
		paidAt = 1791000000
	}
	arrivals := make([]intake.Arrival, count)
	for i := range arrivals {
		name := fmt.Sprint(prefix, i)
		object := fmt.Sprintf(`{"id":%q,"object":"customer"}`, name)
		if strings.HasPrefix(eventType, "charge.") {
			object = fmt.Sprintf(`{"id":"ch_%s","object":"charge","status":"succeeded","amount":4900,"currency":"usd","created":%[2]d,"customer":%[1]q,
				"receipt_email":"%[1]s@example.com","metadata":{"order_id":"order_%[1]s"},"payment_method_details":{"card":{"last4":"4242","fingerprint":%[1]q}}}`, name, paidAt)
		}
		// Only the part after the last dot is in the id, so that one id can come with two types.
		body := apptest.StripeEvent{ID: name + eventType[strings.LastIndex(eventType, "."):], Type: eventType, Created: paidAt, Object: object}.Body()
		arrivals[i] = intake.Arrival{Source: w.source, Origin: ledger.OriginWebhook, Body: body, Identity: w.source.Sender.Identify(nil, body)}
	}
	claimed, err := w.intake.ClaimAll(w.t.Context(), arrivals)
	must(w.t, err)
	return claimed
}

func (w workload) finish() {
	pgtest.Eventually(w.t, "all that is not held is delivered and indexed", func() bool {
		indexed, err := w.indexer.Index(w.t.Context())
		must(w.t, err)
		if err = w.payments.FindCases(w.t.Context()); errors.Is(err, loop.ErrMore) {
			return false
		}
		must(w.t, err)
		backlogs, err := w.desk.Backlogs(w.t.Context())
		must(w.t, err)
		return indexed == 0 && backlogs.Total.Waiting() == backlogs.ByDestination["held"].Waiting()
	})
}

func (w workload) round(name string) {
	ctx, name := w.t.Context(), "flaky"+name
	w.claim("customer.subscription.updated", name, 3)
	id := w.claim("customer.subscription.created", name, 3)[0].ID
	w.claim("charge.captured", name, 3)
	w.claim("customer.other.created", name, 3) // Conflicting copies.
	w.finish()
	must(w.t, w.workers.Sweep(ctx))
	for _, filter := range []ledger.Filter{
		{}, {Source: "in", Type: "customer.subscription.updated"}, {EventID: "held7.created"}, {Entity: "done7"}, {Status: ledger.Dead}, {Status: ledger.Pending},
	} {
		_, err := w.ledger.List(ctx, filter)
		must(w.t, err)
	}
	_, err := w.desk.History(ctx, id)
	must(w.t, err)
	_, _, err = w.ledger.Span(ctx, "quiet")
	must(w.t, err)
	_, err = w.payments.Open(ctx, payments.Ref{Source: "in", ID: name + "0"}, operator)
	must(w.t, err)
	for _, state := range []string{"open", "closed"} {
		_, err = w.payments.Cases(ctx, payments.CaseFilter{State: state})
		must(w.t, err)
	}
}

func TestLeasingReadsLittleOfABacklogThatIsShuffledOrSkewed(t *testing.T) {
	t.Parallel()
	pool, reader := explainedPool(t)
	w := startWorkload(t, pool)
	arrivals := make([]intake.Arrival, seeded)
	for i, version := range rand.New(rand.NewPCG(1, 2)).Perm(seeded) {
		entity := version % 199
		if version%10 == 0 {
			entity = 0
		}
		body := apptest.StripeEvent{ID: fmt.Sprint(i), Type: "invoice.updated", Created: int64(1 + version), Object: fmt.Sprintf(`{"id":"in_%d"}`, entity)}.Body()
		arrivals[i] = intake.Arrival{Source: w.source, Origin: ledger.OriginWebhook, Body: body, Identity: w.source.Sender.Identify(nil, body)}
	}
	_, err := w.intake.ClaimAll(t.Context(), arrivals)
	must(t, err)
	plans := reader.during(func() {
		must(t, w.desk.Resume(t.Context(), "held", operator, ""))
		pgtest.Eventually(t, "it has drained", func() (left bool) {
			must(t, pool.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM hookledger.queue)").Scan(&left))
			return !left
		})
	})
	var read float64
	for _, plan := range plans["LeaseSteps"] {
		read += plan.rowsRead("queue")
	}
	var stale int
	must(t, pool.QueryRow(t.Context(), "SELECT count(*) FROM hookledger.all_attempts WHERE stale").Scan(&stale))
	if t.Logf("%.1f rows read for each event", read/seeded); read < seeded || read > 25*seeded || stale > 0 {
		t.Errorf("it read %.0f rows to lease %d, of which %d went out of order", read, seeded, stale)
	}
}

func (n planNode) rowsRead(table string) (read float64) {
	if n.Table == table {
		read = (n.Rows + n.Removed) * n.Loops
	}
	for _, child := range n.Plans {
		read += child.rowsRead(table)
	}
	return read
}
