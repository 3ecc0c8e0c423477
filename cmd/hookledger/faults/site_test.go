package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/web/console"
)

// A site is a database, a settings file and an application, on which replicas are started.
type site struct {
	t           *testing.T
	application *apptest.Application
	// pool is the test's own way in. databaseURL is the replicas', which a test may lead through something else.
	pool         *pgxpool.Pool
	databaseURL  string
	settingsPath string
	env          []string
	source       *config.Source
	replicas     map[string]*replica
	token        func() string
}

func newSite(t *testing.T, databaseURL string, settings apptest.Settings) *site {
	t.Helper()
	s := &site{
		t: t, application: apptest.NewApplication(t), databaseURL: databaseURL, replicas: map[string]*replica{},
		settingsPath: filepath.Join(t.TempDir(), "hookledger.toml"),
	}
	if databaseURL != "" {
		s.pool = pgtest.Connect(t, databaseURL)
	}
	s.source = apptest.Parse(t, apptest.Settings{}.For(s.application)).Sources["in"]
	s.token = sync.OnceValue(func() string {
		token, err := staff.New(s.pool).AddToken(t.Context(), audit.CommandLine, "tests", staff.Admin, 0)
		must(t, err)
		return token
	})
	s.configure(settings)
	return s
}

// configure writes the settings file. Each replica names itself in its calls.
func (s *site) configure(settings apptest.Settings) {
	s.t.Helper()
	settings.Destination += "\nheaders = { X-Replica = 'env:REPLICA' }"
	must(s.t, os.WriteFile(s.settingsPath, []byte(settings.For(s.application)), 0o600))
}

func caller(call apptest.Call) string { return call.Header.Get("X-Replica") }

func (s *site) replica(name string) *replica {
	s.replicas[name] = &replica{site: s, name: name}
	return s.replicas[name]
}

func (s *site) serve(name string) *replica {
	s.t.Helper()
	r := s.replica(name)
	r.start()
	return r
}

func retries(count int, pause string) string {
	return "\nretries = [" + strings.Repeat(fmt.Sprintf("%q,", pause), count) + "]"
}

func (s *site) exec(sql string, args ...any) {
	s.t.Helper()
	if _, err := s.pool.Exec(s.t.Context(), sql, args...); err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
}

// query tries again on an error, since the pool's connections die with a database that was crashed.
func query[T any](s *site, sql string, args ...any) (value T) {
	s.t.Helper()
	var err error
	for range s.pool.Config().MaxConns + 1 {
		if err = s.pool.QueryRow(s.t.Context(), sql, args...).Scan(&value); err == nil {
			return value
		}
	}
	s.t.Fatalf("%s: %v", sql, err)
	return value
}

func (s *site) await(what, condition string, args ...any) {
	s.t.Helper()
	pgtest.Eventually(s.t, what, func() bool { return query[bool](s, "SELECT "+condition, args...) })
}

func (s *site) awaitStatus(id int64, status string) {
	s.t.Helper()
	s.await(fmt.Sprintf("event %d is %s", id, status), "hookledger.event_status($1) = $2", id, status)
}

func (s *site) awaitSettled() {
	s.t.Helper()
	s.await("every delivery has settled", "NOT EXISTS (SELECT FROM hookledger.queue)")
}

// expectAttempts checks an event's attempts, given as "step result, step result".
func (s *site) expectAttempts(id int64, want string) {
	s.t.Helper()
	got := query[string](s, `SELECT coalesce(string_agg(step || ' ' || result, ', ' ORDER BY delivery_id, token), '')
		FROM hookledger.all_attempts WHERE event_id = $1`, id)
	if got != want {
		s.t.Errorf("the attempts are %q, want %q", got, want)
	}
}

// The user's function: each call that commits leaves a row, and an event that is not stale sets its entity's state. It
// has no guard of its own, so that nothing hides a repeat or a wrong order.
const (
	creditDestination = "[destinations.credit]\nfunction = 'public.give_credit'\ntimeout = '2m'\n"
	creditSteps       = "steps = ['credit', 'app']"
	creditSchema      = `
		CREATE TABLE public.credits (event_id text NOT NULL);
		CREATE TABLE public.states (entity text PRIMARY KEY, version bigint NOT NULL);
		CREATE FUNCTION public.give_credit(e jsonb) RETURNS void LANGUAGE sql AS $$
			INSERT INTO public.credits VALUES (e ->> 'event_id');
			INSERT INTO public.states SELECT e ->> 'entity', (e #>> '{payload,created}')::bigint WHERE NOT (e ->> 'stale')::boolean
			ON CONFLICT (entity) DO UPDATE SET version = excluded.version
		$$`
)

func (s *site) expectCredits(want int) {
	s.t.Helper()
	all, distinct := query[int](s, "SELECT count(*) FROM public.credits"), query[int](s, "SELECT count(DISTINCT event_id) FROM public.credits")
	if all != want || distinct != want {
		s.t.Errorf("the function took effect %d times for %d events, want once each for %d", all, distinct, want)
	}
}

// signInPath adds an admin and returns the path of a link that signs them in.
func (s *site) signInPath() string {
	s.t.Helper()
	const email = "admin@example.com"
	_, err := staff.New(s.pool).AddUser(s.t.Context(), audit.CommandLine, email, staff.Admin, "a long enough password")
	must(s.t, err)
	link, err := staff.New(s.pool).SignInLink(s.t.Context(), email)
	must(s.t, err)
	return console.LinkPath(link)
}
