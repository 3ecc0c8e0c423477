package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

var slowCrashes = flag.Int("drill.crashes", 4, "how often the drill with slow workers crashes the coordinator")

func runSpread(t *testing.T, databaseURL string) (said string, err error) {
	t.Helper()
	path, err := binary()
	must(t, err)
	output, err := exec.Command(path, "spread", "--database-url", databaseURL).CombinedOutput()
	return string(output), err
}

func TestSpreadWithoutCitusSaysWhatIsMissingAndChangesNothing(t *testing.T) {
	t.Parallel()
	databaseURL := pgtest.EmptyURL(t)
	said, err := runSpread(t, databaseURL)
	if err == nil || !strings.Contains(said, "nothing was changed") || !strings.Contains(said, "CREATE EXTENSION citus") ||
		strings.Contains(said, "shared_preload_libraries") == pgtest.OnCitus() {
		t.Errorf("it ended with %v: %s", err, said)
	}
	if query[bool](newSite(t, databaseURL, apptest.Settings{}), "SELECT to_regnamespace('hookledger') IS NOT NULL") {
		t.Error("it made the schema")
	}
}

func TestAFilledLedgerIsSpreadWhileItServes(t *testing.T) {
	t.Parallel()
	d := drill{cluster: pgtest.Unspread(t)}
	d.site = newSite(t, d.cluster.URL(), apptest.Settings{
		Source: "search = ['body:data.object.status']", Route: creditSteps + retries(100, "100ms"), More: creditDestination,
	})
	d.exec(creditSchema)
	d.load = startLoad(d.site, 1, d.serve("a"))
	d.awaitEvents(300)
	before := d.load.acknowledged()
	if said, err := runSpread(t, d.cluster.URL()); err != nil || strings.Count(said, " holds ") != 2 {
		t.Fatalf("it ended with %v: %s", err, said)
	}
	t.Logf("%d events were acknowledged while it ran", d.load.acknowledged()-before)
	d.awaitEvents(300)
	d.load.finish()
	d.awaitSettled()
	d.await("all is indexed", "NOT EXISTS (SELECT FROM hookledger.index_queue)")
	d.load.checkLedger()
	d.expectCredits(len(d.load.acks))
	for _, table := range []string{"bodies", "search_terms"} {
		onWorkers := query[int](d.site, "SELECT sum(result::bigint) FROM run_command_on_placements($1, 'SELECT count(*) FROM %s') WHERE nodeport <> current_setting('port')::integer", "hookledger."+table)
		if events := query[int](d.site, "SELECT count(DISTINCT event_id) FROM hookledger."+table); events != len(d.load.acks) || onWorkers < events {
			t.Errorf("%s has %d of %d events, and %d rows on the workers", table, events, len(d.load.acks), onWorkers)
		}
	}
	if said, err := runSpread(t, d.cluster.URL()); err != nil || !strings.Contains(said, "spread already") {
		t.Errorf("run again, it ended with %v: %s", err, said)
	}
}

// Left to itself, Citus commits a write to one worker ahead of the step's own record, and a crash between them repeats it.
func TestASQLStepThatWritesADistributedTableTakesEffectOnceWithSlowWorkers(t *testing.T) {
	t.Parallel()
	pgtest.NeedCitus(t)
	d := drill{cluster: pgtest.Durable(t)}
	d.site = newSite(t, d.cluster.URL(), apptest.Settings{Server: "lease = '1s'", Route: "steps = ['credit']" + retries(100, "100ms"), More: creditDestination})
	d.exec("CREATE TABLE public.credits (event_id text NOT NULL)")
	d.exec("SELECT create_distributed_table('public.credits', 'event_id', shard_count => 4)")
	d.exec(`CREATE FUNCTION public.give_credit(e jsonb) RETURNS void LANGUAGE plpgsql AS $$
		DECLARE id text := e ->> 'event_id'; BEGIN INSERT INTO public.credits VALUES (id); END $$`)
	for _, worker := range d.cluster.Workers() {
		worker.Set("commit_siblings", "0")
		worker.Set("commit_delay", "50000")
	}
	d.load = startLoad(d.site, *drillSeed, d.serve("a"), d.serve("b"))
	random := rand.New(rand.NewPCG(*drillSeed, 3))
	for range *slowCrashes {
		d.await("steps are taking effect", "count(*) > $1 FROM hookledger.effects", query[int](d.site, "SELECT count(*) FROM hookledger.effects")+30)
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		d.cluster.Crash()
		d.cluster.Start()
	}
	d.load.finish()
	d.awaitSettled()
	d.exec("SELECT hookledger.await_workers()")
	d.load.checkLedger()
	d.expectCredits(len(d.load.acks))
	lost := query[int](d.site, "SELECT count(*) FROM hookledger.attempts WHERE result <> 'ok'")
	if t.Logf("%d events, and %d attempts cut short", len(d.load.acks), lost); lost == 0 {
		t.Error("the drill proved too little: no crash met a step")
	}
}

func TestABodyThatAWorkerHasYetToShowIsNotCalledPruned(t *testing.T) {
	t.Parallel()
	pgtest.NeedCitus(t)
	cluster := pgtest.Durable(t)
	p := apptest.StartOn(t, cluster.URL(), apptest.Settings{}.For(apptest.NewApplication(t)))
	body := apptest.Charge("evt_1")
	id := p.Accept(body)
	p.Await(id, ledger.Settled)
	row := apptest.Query[string](p, "SELECT b::text FROM hookledger.bodies b")
	shard := apptest.Query[int64](p, "SELECT get_shard_id_for_distribution_column('hookledger.bodies', $1::bigint)", id)
	port := apptest.Query[string](p, "SELECT ':' || nodeport FROM pg_dist_shard_placement WHERE shardid = $1", shard)
	p.Exec("DELETE FROM hookledger.bodies")
	if _, err := p.Ledger.Body(t.Context(), id, nil); fault.CodeOf(err) != fault.CodeGone {
		t.Errorf("a body that is gone gave %v", err)
	}

	for _, worker := range cluster.Workers() {
		if !strings.HasSuffix(worker.Addr(), port) {
			continue
		}
		// The state that a coordinator's crash leaves, under a name that Citus's recovery takes for another node's.
		on := pgtest.Connect(t, worker.URL())
		_, err := on.Exec(t.Context(), fmt.Sprintf("BEGIN; INSERT INTO hookledger.bodies_%d SELECT ($row$%s$row$::hookledger.bodies).*; PREPARE TRANSACTION 'citus_99_1_1_1'", shard, row))
		must(t, err)
		if _, err := p.Ledger.Body(t.Context(), id, nil); !db.IsAway(err) {
			t.Errorf("a body whose commit is unfinished gave %v", err)
		}
		_, err = on.Exec(t.Context(), "COMMIT PREPARED 'citus_99_1_1_1'")
		must(t, err)
	}
	if got, err := p.Ledger.Body(t.Context(), id, nil); err != nil || string(got.Bytes) != string(body) {
		t.Errorf("once it is finished, the body is %q: %v", got.Bytes, err)
	}
}

func TestWithAWorkerDownNothingIsLostAndTheStoragePageSaysSo(t *testing.T) {
	t.Parallel()
	pgtest.NeedCitus(t)
	cluster, application := pgtest.Durable(t), apptest.NewApplication(t)
	p := apptest.StartOn(t, cluster.URL(), apptest.Settings{Route: "retries = []"}.For(application))
	p.Accept(apptest.Charge("evt_first"))
	p.AwaitIdle()
	measured, err := p.Retention.Storage(t.Context())
	must(t, err)
	shards := apptest.Query[int64](p, `SELECT sum(citus_total_relation_size(logicalrelid)) FROM pg_dist_partition JOIN pg_class c ON c.oid = logicalrelid
		WHERE partmethod = 'h' AND relkind = 'r'`)
	if onWorkers := measured.Bytes - measured.CoordinatorBytes(); len(measured.Workers) != 2 || onWorkers < shards*9/10 || onWorkers > shards {
		t.Errorf("Citus counts %d bytes on the workers, and the page %+v", shards, measured.Workers)
	}

	down := cluster.Workers()[0]
	down.Crash()
	var refused [][]byte
	for i := range 40 {
		body := apptest.Charge(fmt.Sprint("evt_", i))
		if reply := p.Send("in", body, nil); reply.Status == http.StatusServiceUnavailable {
			refused = append(refused, body)
		} else if reply.Status != http.StatusOK {
			t.Errorf("a webhook was answered %d %s", reply.Status, reply.Body)
		}
	}
	if t.Logf("%d of 40 lone webhooks were refused", len(refused)); len(refused) == 0 {
		t.Error("none needed that worker")
	}
	if page := string(p.Visitor(staff.Admin).Get("/storage").Body); !strings.Contains(page, "The worker "+down.Addr()+" does not answer") {
		t.Errorf("the storage page: %s", page)
	}
	pgtest.Eventually(t, "an alert names the worker", func() bool { return strings.Contains(string(p.API(http.MethodGet, "/alerts", "").Body), down.Addr()) })
	down.Start()
	for _, body := range refused {
		pgtest.Eventually(t, "it is taken", func() bool { return p.Send("in", body, nil).Status == http.StatusOK })
	}
	p.AwaitIdle()
	if calls := len(application.Calls()); calls != 41 {
		t.Errorf("the application got %d calls for 41 events", calls)
	}

	p.Stop()
	_, err = pgtest.Connect(t, cluster.URL()).Exec(t.Context(), "SELECT undistribute_table('hookledger.bodies')")
	must(t, err)
	p = p.Replica()
	if page := string(p.Visitor(staff.Admin).Get("/storage").Body); !strings.Contains(page, "only half spread") {
		t.Errorf("with its bodies on the coordinator, the storage page: %s", page)
	}
}

func TestAWorkerThatHangsDoesNotHoldUpTheDashboard(t *testing.T) {
	t.Parallel()
	pgtest.NeedCitus(t)
	cluster := pgtest.Durable(t)
	p := apptest.StartOn(t, cluster.URL(), apptest.Settings{}.For(apptest.NewApplication(t)))
	admin := p.Visitor(staff.Admin)
	var postmaster int
	const firstLine = `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::integer`
	must(t, pgtest.Connect(t, cluster.Workers()[0].SuperuserURL()).QueryRow(t.Context(), firstLine).Scan(&postmaster))
	must(t, syscall.Kill(postmaster, syscall.SIGSTOP))
	defer func() { must(t, syscall.Kill(postmaster, syscall.SIGCONT)) }()
	if page := admin.Get("/"); page.Status != http.StatusOK || !strings.Contains(string(page.Body), "has waited 2s for one of its workers") {
		t.Errorf("the dashboard: %d %s", page.Status, page.Body)
	}
}
