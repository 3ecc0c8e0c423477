package privacy_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/klauspost/compress/zstd"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/retention"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/search/packtest"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	dana  = `"billing_details":{"email":"Dana+shop@example.com","name":"Dana Quill"}`
	erase = `{"email":"Dana Quill <dana+shop@example.com>","reason":"dana+shop@example.com asked"}`
)

func charge(id, more string) apptest.StripeEvent {
	return apptest.StripeEvent{ID: "evt_" + id, Created: 1790000000, Object: fmt.Sprintf(
		`{"id":"ch_%s","object":"charge","amount":4900,"currency":"usd","status":"succeeded","paid":true,"captured":true,"created":1790000000,%s}`, id, more)}
}

type site struct {
	*apptest.Program
	t       *testing.T
	app     *apptest.Application
	archive string
}

func newSite(t *testing.T) site {
	archive := filepath.Join(t.TempDir(), "archive")
	p, app := apptest.Serve(t, apptest.Settings{Route: "retries = []", More: fmt.Sprintf(`[sources.mail]
		provider = "standard"
		secrets = [%q]
		entity = "body:to"
		[retention]
		archive = %q`, apptest.Secret, archive)})
	return site{p, t, app, archive}
}

func (s site) want(reply apptest.Reply, status int, says string) {
	s.t.Helper()
	if reply.Status != status || !strings.Contains(string(reply.Body), says) {
		s.t.Errorf("got %d %.600s, want %d with %q", reply.Status, reply.Body, status, says)
	}
}

func (s site) mail(id, body string) {
	s.Expect(s.Send("mail", []byte(body), http.Header{"Webhook-Id": {id}}), intake.Accepted)
}

func (s site) prune(olderThan *time.Duration) retention.Report {
	s.t.Helper()
	s.AwaitIdle()
	report, err := s.Retention.Prune(s.t.Context(), retention.Request{OlderThan: olderThan, Actor: audit.CommandLine})
	if err != nil {
		s.t.Fatal(err)
	}
	return report
}

// everything is every row of every table, with bytes as text too, and every object as tar itself unpacks it.
func (s site) everything() string {
	s.t.Helper()
	var all strings.Builder
	rows, _ := s.Pool.Query(s.t.Context(), "SELECT tablename FROM pg_tables WHERE schemaname = 'hookledger'")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		s.t.Fatal(err)
	}
	for _, table := range tables {
		all.WriteString(apptest.Query[string](s.Program, "SELECT coalesce(string_agg(t::text, ''), '') FROM hookledger."+table+" t"))
	}
	all.WriteString(pgtest.StoredText(s.t, s.Pool))
	all.WriteString(apptest.Query[string](s.Program, "SELECT coalesce(string_agg(encode(packed, 'escape'), ''), '') FROM hookledger.payment_facts"))
	for _, block := range apptest.Query[[][]byte](s.Program, "SELECT array_agg(facts) FROM hookledger.packed_facts") {
		decoder, _ := zstd.NewReader(bytes.NewReader(block[1:]))
		if _, err := decoder.WriteTo(&all); err != nil {
			s.t.Fatal(err)
		}
		decoder.Close()
	}
	_ = filepath.WalkDir(s.archive, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, err := exec.CommandContext(s.t.Context(), "tar", "--zstd", "-xOf", path).CombinedOutput()
			if err != nil {
				s.t.Errorf("tar cannot read %s: %v: %s", path, err, content)
			}
			all.Write(content)
		}
		return nil
	})
	return strings.ToLower(all.String())
}

func TestErasureFindsOnePersonEverywhereAndNobodyElse(t *testing.T) {
	t.Parallel()
	packtest.EitherWay(t, func(t *testing.T, pack func(*pgxpool.Pool)) {
		s := newSite(t)
		neighbours := map[int64][]byte{}
		keep := func(body []byte) { neighbours[s.Accept(body)] = body }
		first := charge("a", `"customer":"cus_1",`+dana)
		s.Accept(first.Body())
		keep(charge("k", `"customer":"cus_2","billing_details":{"email":"notdana+shop@example.com"}`).Body())
		s.Accept(apptest.StripeEvent{ID: "evt_refund", Type: "refund.created", Object: `{"id":"re_1","object":"refund","charge":"ch_a","amount":900,"currency":"usd","status":"succeeded","metadata":{"why":"her-secret"}}`}.Body())
		s.mail("m1", `{"type":"bounce","to":"dana+shop@example.com"}`)
		keep(charge("l", `"billing_details":{"email":"dana+shop@example.com.au"}`).Body())
		s.prune(new(time.Duration(0)))

		guest := charge("g", dana)
		guest.Envelope = `"account":"acct_2"`
		s.Accept(guest.Body())
		s.Accept(charge("b", `"customer":"cus_1","description":"her-secret"`).Body())
		s.mail("m2", `{"type":"click","link":"https://example.com/?who=DANA%2Bshop%40example.com"}`)
		s.mail("m3", `{"type":"reply","text":"Hello,\n\u003cdana\u002bshop\u0040example.com\u003e"}`)
		s.Accept(charge("gift", `"customer":"cus_3","billing_details":{"email":"kim@example.com"}`).Body())
		s.Expect(s.Send("in", charge("gift", `"customer":"cus_3","metadata":{"for":"dana+shop@example.com"}`).Body(), nil), intake.Conflict)
		s.AwaitIdle()
		s.app.Answer(func(w http.ResponseWriter, _ apptest.Call) {
			http.Error(w, "no such user: Dana Quill", http.StatusBadRequest)
		})
		failed := s.Accept(charge("f", `"customer":"cus_1"`).Body())
		s.Await(failed, ledger.Dead)
		s.want(s.API("POST", "/erasures", erase), 409, "unfinished deliveries (1)")
		s.API("POST", fmt.Sprintf("/events/%d/dismiss", failed), `{"reason":"Dana Quill has no account"}`)
		s.want(s.API("POST", "/customers/in/cus_1/notes", `{"text":"Rang from 555-0100"}`), 201, "")
		s.want(s.API("POST", "/customers/in/cus_3/notes", `{"text":"A gift for dana+shop@example.com."}`), 201, "")
		s.want(s.API("GET", "/customers/in/dana+shop@example.com", ""), 200, "")
		s.API("GET", "/events/export?format=csv&q=dana%2Bshop%40example.com", "")

		s.AwaitIdle()
		pack(s.Pool)
		s.want(s.API("POST", "/people/export", erase), 200, "Rang from 555-0100")
		before := s.everything()
		s.want(s.API("POST", "/erasures", strings.Replace(erase, "{", `{"dry_run":true,`, 1)), 200, `"events":9,"mentions":1,"bodies":10,"archived":3,"notes":1`)
		s.want(s.API("POST", "/erasures", erase), 200, `"events":9`)
		s.Expect(s.Send("in", charge("a", `"late":true,`+dana).Body(), nil), intake.Duplicate)
		s.API("GET", "/events/export?format=csv&q=dana%2Bshop%40example.com", "")
		if _, err := s.Search.Reindex(t.Context(), "in", audit.CommandLine, func([]search.Run) {}); err != nil {
			t.Fatal(err)
		}

		after := strings.NewReplacer("notdana+shop@example.com", "", "dana+shop@example.com.au", "").Replace(s.everything())
		for _, trace := range []string{"dana", "quill", "555-0100", "her-secret"} {
			if at := strings.Index(after, trace); at >= 0 || !strings.Contains(before, trace) {
				t.Errorf("%q is left: %s", trace, after[max(at-150, 0):min(at+100, len(after))])
			}
		}
		for id, body := range neighbours {
			if got := s.API("GET", fmt.Sprintf("/events/%d/body", id), ""); !bytes.Equal(got.Body, body) {
				t.Errorf("a neighbour's body is now %d %s", got.Status, got.Body)
			}
		}
		s.want(s.API("GET", "/customers/in/cus_1", ""), 200, `"refunded":"9.00"`)
		s.want(s.API("GET", "/payments/in/ch_g", ""), 200, `"amount":"49.00"`)
		s.want(s.API("GET", "/customers/in/cus_3", ""), 200, "kim@example.com")
		s.want(s.API("GET", fmt.Sprintf("/events/%d/body", failed), ""), 410, "was erased")
		for _, query := range []string{"dana%2Bshop@example.com", "Dana+Quill"} {
			s.want(s.API("GET", "/events?q="+query, ""), 200, `"events":[]`)
		}
		s.want(s.API("POST", "/erasures", erase), 200, `"events":0`)
	})
}

func TestAnErasureThatTheArchiveCutsShortIsFinishedLater(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Accept(charge("a", `"customer":"cus_1",`+dana).Body())
	s.Accept(charge("b", `"customer":"cus_1","description":"her-secret"`).Body())
	s.prune(new(time.Duration(0)))
	if err := os.Rename(s.archive, s.archive+".away"); err != nil {
		t.Fatal(err)
	}
	s.want(s.API("POST", "/erasures", erase), 409, "not yet from the archive")
	if err := os.Rename(s.archive+".away", s.archive); err != nil {
		t.Fatal(err)
	}
	s.want(s.API("POST", "/erasures", erase), 200, "")
	if all := s.everything(); strings.Contains(all, "dana") || strings.Contains(all, "her-secret") {
		t.Error("the archive still has them")
	}
}

func TestOldHistoryLeavesWholeUnlessItIsHeld(t *testing.T) {
	t.Parallel()
	packtest.EitherWay(t, func(t *testing.T, pack func(*pgxpool.Pool)) {
		s := newSite(t)
		old := charge("old", `"customer":"cus_1",`+dana).Body()
		s.Accept(old)
		s.Send("in", old, nil)
		s.prune(new(time.Duration(0)))
		s.app.AnswerWith(http.StatusBadRequest)
		s.mail("m1", `{"type":"unrouted"}`)
		dead := s.Accept(apptest.Charge("evt_dead"))
		s.Await(dead, ledger.Dead)
		pack(s.Pool)
		s.Edit("[retention]", "[retention]\nhistory = '1ms'")
		if report := s.prune(nil); report.Events != 2 {
			t.Errorf("it pruned %s", report.Pruned)
		}
		for _, table := range []string{"receipts", "settled", "attempts", "all_facts", "search_terms", "archived_bodies", "bodies"} {
			if left := apptest.Query[int](s.Program, "SELECT count(*) FROM hookledger."+table+" WHERE event_id <> $1", dead); left > 0 {
				t.Errorf("%s has %d rows left", table, left)
			}
		}
		if left := apptest.Query[int](s.Program, "SELECT count(*) FROM hookledger.packed_terms, unnest(event_ids) id WHERE id <> $1", dead); left > 0 {
			t.Errorf("%d packed terms are left", left)
		}
		if all := s.everything(); strings.Contains(all, "dana") || !strings.Contains(all, "evt_dead") {
			t.Error("the old event is still held, or the dead one is not")
		}
		s.Accept(old)
	})
}

func TestAFormerEmailIsTheirsAndAnAccountThatTheyOnlyPaidOnIsNot(t *testing.T) {
	t.Parallel()
	packtest.EitherWay(t, func(t *testing.T, pack func(*pgxpool.Pool)) {
		s := newSite(t)
		record := func(id, customer, email string, at int64) {
			s.Accept(apptest.StripeEvent{ID: id, Type: "customer.updated", Created: at, Object: fmt.Sprintf(`{"id":%q,"object":"customer","email":%q}`, customer, email)}.Body())
		}
		record("evt_1", "cus_1", "maiden@example.org", 1790000000)
		record("evt_2", "cus_1", "dana+shop@example.com", 1790000001)
		s.mail("m1", `{"type":"open","to":"maiden@example.org"}`)
		record("evt_3", "cus_2", "parent@example.com", 1790000000)
		s.Accept(charge("parents", `"customer":"cus_2","description":"parents-own"`).Body())
		s.Accept(charge("hers", `"customer":"cus_2",`+dana).Body())
		s.Accept(charge("gift", `"customer":"cus_3","metadata":{"for":"gift@example.com"}`).Body())
		s.Accept(apptest.StripeEvent{ID: "evt_d", Type: "charge.dispute.created", Object: `{"id":"dp_1","object":"dispute","charge":"ch_gift","status":"needs_response","amount":4900,"currency":"usd"}`}.Body())
		s.prune(new(time.Duration(0)))
		pack(s.Pool)

		s.want(s.API("POST", "/erasures", `{"email":"gift@example.com"}`), 409, "evidence in an open dispute")
		export := s.API("POST", "/people/export", erase)
		if s.want(export, 200, `"amount": "49.00"`); strings.Contains(string(export.Body), "parent") {
			t.Errorf("the export has another person's data: %s", export.Body)
		}
		s.want(s.API("POST", "/erasures", erase), 200, `"events":4,`)
		if all := s.everything(); strings.Contains(all, "maiden") || strings.Contains(all, "quill") || !strings.Contains(all, "parents-own") {
			t.Error("it left some of theirs, or took another's")
		}
	})
}

func TestAnOpenCaseKeepsAllItsPaymentsFromExpiring(t *testing.T) {
	t.Parallel()
	packtest.EitherWay(t, func(t *testing.T, pack func(*pgxpool.Pool)) {
		s := newSite(t)
		for _, id := range []string{"a", "b"} {
			s.Accept(charge(id, `"metadata":{"order_id":"1"},`+dana).Body())
		}
		pgtest.Eventually(t, "a case is open", func() bool { return strings.Contains(string(s.API("GET", "/cases", "").Body), "double_charge") })
		pack(s.Pool)
		s.Edit("[retention]", "[retention]\nhistory = '1ms'")
		if report := s.prune(nil); report.Events != 0 {
			t.Errorf("it pruned %s", report.Pruned)
		}
	})
}

func TestAnErasureDoesNotMendADoubleChargeThatOnlyTheCardShowed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const card = `"payment_method_details":{"card":{"brand":"visa","last4":"4242","fingerprint":"f1"}},`
	s.Accept(charge("a", card+`"customer":"cus_1",`+dana).Body())
	s.Accept(charge("b", card+`"customer":"cus_2"`).Body())
	cases := func() string { return string(s.API("GET", "/cases", "").Body) }
	pgtest.Eventually(t, "a case is open", func() bool { return strings.Contains(cases(), "double_charge") })
	s.AwaitIdle()
	s.want(s.API("POST", "/erasures", erase), 200, `"events":1`)
	pgtest.Eventually(t, "it has been reviewed", func() bool { return apptest.Query[int](s.Program, "SELECT count(*) FROM hookledger.case_queue") == 0 })
	if open := cases(); strings.Count(open, "An erasure has removed what linked these payments") != 1 {
		t.Errorf("the open cases: %s", open)
	}
}
