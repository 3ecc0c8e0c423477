package app_test

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/internal/replay"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

var writeDump = flag.Bool("write-dump", false, "fill a database through the program and save it as the dump of today's schema")

func TestMain(m *testing.M) { pgtest.Main(m) }

// What a dump holds. Old dumps cannot change, so neither can these.
const (
	dumpedUser     = "admin@example.com"
	dumpedPassword = "a password from before the upgrade"
)

var dumpedBodies = map[string][]byte{
	"paid":    dumpedCharge("paid", 4900),
	"awkward": []byte("{ \"z\":1.50,  \"id\":\"awkward\", \"livemode\":true, \"type\":\"ping\", \"note\":\"\\u0000\xff\"}\r\n"),
	"dead":    dumpedCharge("dead", 100),
	"newer":   dumpedSubscription("newer", 200),
	"waiting": dumpedCharge("waiting", 200),
}

func dumpedCharge(id string, amount int) []byte {
	return fmt.Appendf(nil, `{"id":%q,"type":"charge.succeeded","created":1790000000,"livemode":true,"data":{"object":{"id":"ch_%[1]s","object":"charge",`+
		`"created":1790000000,"customer":"cus_%[1]s","amount":%d,"currency":"usd","status":"succeeded","paid":true,"captured":true,`+
		`"billing_details":{"email":"%[1]s@example.com"}}}}`, id, amount)
}

func dumpedSubscription(id string, created int) []byte {
	return fmt.Appendf(nil, `{"id":%q,"type":"customer.subscription.updated","created":%d,"livemode":true,"data":{"object":{"id":"sub_1"}}}`, id, created)
}

func dumpSettings(application *apptest.Application) string {
	return apptest.Settings{
		Route: "steps = [\"credit\", \"app\"]\nretries = []\nstale = \"skip\"",
		More:  "[destinations.credit]\nfunction = \"public.give_credit\"\n[retention]\nbodies = \"36500d\"\npayments = \"36500d\"",
	}.For(application)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fill leaves something in the database of every kind that users store.
func fill(t *testing.T) (databaseURL string) {
	application := apptest.NewApplication(t)
	application.Answer(func(w http.ResponseWriter, call apptest.Call) {
		if call.EventID() == "dead" {
			http.Error(w, "no such order", http.StatusNotFound)
		}
	})
	p, ctx := apptest.Start(t, dumpSettings(application)), t.Context()
	p.Exec(`CREATE TABLE public.credit (event_id text);
		CREATE FUNCTION public.give_credit(e jsonb) RETURNS void LANGUAGE sql AS $$ INSERT INTO public.credit VALUES (e->>'event_id') $$;
		CREATE TABLE public.remembered (name text, value text)`)
	for _, id := range []string{"paid", "awkward", "dead", "newer"} {
		p.Accept(dumpedBodies[id])
	}
	p.Expect(p.Send("in", dumpedCharge("paid", 9900), nil), intake.Conflict)
	p.AwaitIdle()
	admin := must(p.Staff.AddUser(ctx, audit.CommandLine, dumpedUser, staff.Admin, dumpedPassword)).Actor()
	p.Exec("INSERT INTO public.remembered VALUES ('token', $1)", p.Token(staff.Admin))
	for _, call := range application.Calls() {
		p.Exec("INSERT INTO public.remembered VALUES ($1, $2)", call.EventID(), call.Header.Get("Idempotency-Key"))
	}
	replayID := must(p.Replays.Start(ctx, replay.Request{Kind: replay.FromLedger, Source: "in", From: must(p.Ledger.Event(ctx, 1)).ReceivedAt, Reason: "before the upgrade"}, admin))
	pgtest.Eventually(t, "the replay is done", func() bool { return must(p.Replays.Get(ctx, replayID)).State == replay.Done })

	if err := p.Deliveries.Pause(ctx, "app", admin, "upgrading"); err != nil {
		t.Fatal(err)
	}
	waiting := p.Accept(dumpedBodies["waiting"])
	pgtest.Eventually(t, "the last event is indexed and through its SQL step", func() bool {
		return p.History(waiting)[0].Reason == delivery.Paused && apptest.Query[int](p, "SELECT count(*) FROM hookledger.index_queue") == 0
	})
	must(p.Payments.AddNote(ctx, payments.Ref{Source: "in", ID: "cus_paid"}, admin, "Called about this"))
	p.Stop()
	return p.DatabaseURL
}

func restore(t *testing.T, dump string) (databaseURL string) {
	t.Helper()
	databaseURL = pgtest.EmptyURL(t)
	pool := pgtest.Connect(t, databaseURL)
	if _, err := pool.Exec(t.Context(), string(must(os.ReadFile(dump)))); err != nil {
		t.Fatalf("restoring %s: %v", dump, err)
	}
	pool.Close()
	return databaseURL
}

// shape lists a schema's columns, indexes, views and functions. Partitions are left out: they depend on the date.
func shape(t *testing.T, pool *pgxpool.Pool) (lines []string) {
	t.Helper()
	err := pool.QueryRow(t.Context(), `
		WITH own AS (SELECT oid, relname, relkind FROM pg_class 
			WHERE relnamespace = 'hookledger'::regnamespace AND NOT relispartition AND relname <> 'event_terms') -- Spreading drops that.
		SELECT array_agg(line ORDER BY line) FROM (
			SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attnotnull)
			FROM own JOIN pg_attribute ON attrelid = own.oid WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'v')
			UNION ALL SELECT pg_get_indexdef(oid) FROM own WHERE relkind IN ('i', 'I')
			UNION ALL SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'hookledger'::regnamespace
		) lines (line)`).Scan(&lines)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestADumpOfTodaysSchemaIsKept(t *testing.T) {
	today := pgtest.Pool(t)
	var version int
	if err := today.QueryRow(t.Context(), "SELECT max(version_id) FROM hookledger.migrations").Scan(&version); err != nil {
		t.Fatal(err)
	}
	dump := fmt.Sprintf("testdata/schema-%d.sql", version)
	if *writeDump {
		text := must(exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", fill(t)).Output())
		text = regexp.MustCompile(`(?m)^(--|\\).*\n|^\n`).ReplaceAll(text, nil) // Comments, psql's own commands and empty lines.
		if err := os.WriteFile(dump, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := os.Stat(dump); err != nil {
		t.Fatalf("%v: run this test with -write-dump", err)
	}
	fresh, dumped := shape(t, today), shape(t, pgtest.Connect(t, restore(t, dump)))
	for _, line := range slices.Concat(fresh, dumped) {
		if slices.Contains(fresh, line) != slices.Contains(dumped, line) {
			t.Errorf("a released migration has been edited, where a new one is needed: %s", line)
		}
	}
}

func TestEveryReleasedSchemaOpensWholeAfterMigrating(t *testing.T) {
	dumps := must(filepath.Glob("testdata/schema-*.sql"))
	if len(dumps) == 0 {
		t.Fatal("there is no dump")
	}
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			application := apptest.NewApplication(t)
			p := apptest.StartOn(t, restore(t, dump), dumpSettings(application))
			checkStaff(t, p)
			checkEvents(t, p)
			checkDeliveries(t, p, application)
		})
	}
}

func remembered(p *apptest.Program, name string) string {
	return apptest.Query[string](p, "SELECT value FROM public.remembered WHERE name = $1", name)
}

func checkStaff(t *testing.T, p *apptest.Program) {
	t.Helper()
	if _, err := p.Staff.SignIn(t.Context(), staff.Credentials{Email: dumpedUser, Password: dumpedPassword, Address: "127.0.0.1"}); err != nil {
		t.Errorf("signing in: %v", err)
	}
	token := http.Header{"Authorization": {"Bearer " + remembered(p, "token")}}
	for path, words := range map[string]string{
		"/customers?q=paid@example.com": `"cus_paid"`,
		"/customers/in/cus_paid":        "Called about this",
		"/events?conflict=true":         `"event_id":"paid"`,
		"/replays":                      "before the upgrade",
	} {
		if reply := p.Do(http.MethodGet, p.URL()+"/api/v1"+path, token, nil); !strings.Contains(string(reply.Body), words) {
			t.Errorf("GET %s gave %d %s, without %s", path, reply.Status, reply.Body, words)
		}
	}
	if entries := must(audit.List(t.Context(), p.Pool, audit.Filter{Action: "destination.pause"})); len(entries) != 1 || entries[0].Reason != "upgrading" {
		t.Errorf("the audit log has %+v", entries)
	}
}

func checkEvents(t *testing.T, p *apptest.Program) {
	t.Helper()
	ids := map[string]int64{}
	for _, event := range must(p.Ledger.List(t.Context(), ledger.Filter{})).Events {
		ids[event.EventID] = event.ID
	}
	// First, because the copy that follows gives it another attempt.
	if dead := p.History(ids["dead"])[0]; dead.Status != ledger.Dead || dead.Attempts[1].Reply != "no such order\n" {
		t.Errorf("the dead delivery is %+v", dead)
	}
	for name, body := range dumpedBodies {
		if stored, err := p.Ledger.Body(t.Context(), ids[name], nil); err != nil || !bytes.Equal(stored.Bytes, body) {
			t.Errorf("the body of %s is %q (%v)", name, stored.Bytes, err)
		}
		if id := p.Expect(p.Send("in", append([]byte(" "), body...), nil), intake.Duplicate); id != ids[name] {
			t.Errorf("a copy of %s went to event %d, not %d", name, id, ids[name])
		}
	}
}

func checkDeliveries(t *testing.T, p *apptest.Program, application *apptest.Application) {
	t.Helper()
	must(p.Deliveries.SendWaiting(t.Context(), "app", audit.CommandLine, "upgraded"))
	if older := p.Await(p.Accept(dumpedSubscription("older", 100)), ledger.Settled)[0]; older.Outcome != ledger.Stale {
		t.Errorf("an event older than one from before the upgrade was %s", older.Outcome)
	}
	p.AwaitIdle()
	if sent := slices.Sorted(slices.Values(application.EventIDs())); !slices.Equal(sent, []string{"dead", "waiting"}) {
		t.Errorf("sent %v", sent)
	}
	for _, call := range application.Calls() {
		if key := call.Header.Get("Idempotency-Key"); call.EventID() == "dead" && key != remembered(p, "dead") {
			t.Errorf("the step's key changed to %s", key)
		}
	}
	if credits := apptest.Query[int](p, "SELECT count(*) FROM public.credit"); credits != len(dumpedBodies) {
		t.Errorf("%d credits for %d events", credits, len(dumpedBodies))
	}
}
