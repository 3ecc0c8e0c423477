package faults

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

// A step that a test holds open must end by what the test does, not by its timeout or by a busy machine.
const (
	shortLease  = "lease = '3s'"
	longTimeout = "timeout = '2m'"
)

func TestAWorkerKilledAfterItsCallIsTakenOverUnderTheSameKey(t *testing.T) {
	t.Parallel()
	s := newSite(t, pgtest.URL(t), apptest.Settings{Server: shortLease, Destination: longTimeout, Route: creditSteps + retries(1, "1h"), More: creditDestination})
	s.exec(creditSchema)
	s.application.Answer(func(_ http.ResponseWriter, call apptest.Call) {
		if call.Number == 1 {
			<-call.Gone
		}
	})
	s.serve("a")
	id := s.serve("b").accept("evt_1")
	first := s.application.Await(1)[0]
	s.replicas[caller(first)].kill()
	if query[bool](s, "SELECT EXISTS (SELECT FROM hookledger.queue WHERE lease_until > clock_timestamp() + interval '3s')") {
		t.Error("the dead worker holds the delivery for longer than a lease")
	}

	s.awaitStatus(id, "settled") // Without waiting out the route's hour.
	second := s.application.Calls()[1]
	if caller(second) == caller(first) || second.Header.Get("Hookledger-Attempt") != "2" {
		t.Errorf("the second call came from %s as attempt %s", caller(second), second.Header.Get("Hookledger-Attempt"))
	}
	if a, b := first.Header.Get("Idempotency-Key"), second.Header.Get("Idempotency-Key"); a == "" || a != b {
		t.Errorf("the two calls had the keys %q and %q", a, b)
	}
	s.expectAttempts(id, "credit ok, app lost, app ok")
	s.expectCredits(1)
}

func TestAnEventThatKillsEveryWorkerEndsDeadWhileOthersGoOn(t *testing.T) {
	t.Parallel()
	s := newSite(t, pgtest.URL(t), apptest.Settings{Server: shortLease, Destination: longTimeout, Route: retries(2, "10ms")})
	s.application.Answer(func(_ http.ResponseWriter, call apptest.Call) {
		if call.EventID() == "evt_poison" {
			<-call.Gone
		}
	})
	r := s.serve("a")
	poison := r.accept("evt_poison")
	for round := range 3 {
		s.application.Await(2*round + 1)
		s.awaitStatus(r.accept(fmt.Sprint("evt_", round)), "settled")
		r.kill()
		r.start()
	}
	s.awaitStatus(poison, "dead")
	s.expectAttempts(poison, "app lost, app lost, app lost")
	s.awaitStatus(r.accept("evt_after"), "settled")
}

func TestALateWorkerChangesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lateAnswer, timelyAnswer int
		status, attempts         string
	}{
		"its failure does not revive what has settled": {500, 200, "settled", "app lost, app ok"},
		"its success does not settle what has failed":  {200, 500, "dead", "app lost, app error"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, pgtest.URL(t), apptest.Settings{Server: shortLease, Destination: longTimeout + "\nconcurrency = 1", Route: retries(1, "10ms")})
			late := make(chan struct{})
			s.application.Answer(func(w http.ResponseWriter, call apptest.Call) {
				switch call.Number {
				case 1:
					awaitOrGone(late, call)
					w.WriteHeader(c.lateAnswer)
				case 2:
					w.WriteHeader(c.timelyAnswer)
				}
			})
			a := s.serve("a")
			id := a.accept("evt_1")
			s.application.Await(1)
			a.freeze()
			b := s.serve("b")
			s.awaitStatus(id, c.status)
			b.kill()

			close(late)
			a.thaw()
			// With one slot, the next event can go only after the late result has been dealt with.
			s.awaitStatus(a.accept("evt_2"), "settled")
			if status := query[string](s, "SELECT hookledger.event_status($1)", id); status != c.status {
				t.Errorf("the late worker made the event %s", status)
			}
			s.expectAttempts(id, c.attempts)
		})
	}
}

func awaitOrGone(release <-chan struct{}, call apptest.Call) {
	select {
	case <-release:
	case <-call.Gone:
	}
}

func TestASQLStepCutOffBetweenItsEffectAndItsRecordTakesEffectOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		interrupt func(*replica)
		// outlasts says that the function returns only after the lease has lapsed. Else it commits without its process.
		outlasts bool
		attempts string
		calls    int
	}{
		"killed":          {(*replica).kill, false, "credit ok, app ok", 1},
		"frozen":          {(*replica).freeze, false, "credit ok, app ok", 1},
		"killed and late": {(*replica).kill, true, "credit lost, credit ok, app ok", 2},
		"frozen and late": {(*replica).freeze, true, "credit lost, credit ok, app ok", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, pgtest.URL(t), apptest.Settings{Server: shortLease, Route: creditSteps + retries(20, "10ms"), More: creditDestination})
			// A sequence is not rolled back, so it counts calls. The lock holds a call open after its write.
			s.exec(`CREATE TABLE public.credits (event_id text); CREATE SEQUENCE public.calls;
				CREATE FUNCTION public.give_credit(e jsonb) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
					INSERT INTO public.credits VALUES (e ->> 'event_id');
					PERFORM nextval('public.calls');
					PERFORM pg_advisory_xact_lock(1);
				END $$`)
			gate, err := s.pool.Begin(t.Context())
			must(t, err)
			defer gate.Rollback(t.Context())
			_, err = gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
			must(t, err)

			a := s.serve("a")
			id := a.accept("evt_1")
			s.await("the function has written", "is_called FROM public.calls")
			c.interrupt(a)
			if c.outlasts {
				s.serve("b")
				s.await("the attempt is lost", "EXISTS (SELECT FROM hookledger.attempts)")
				must(t, gate.Rollback(t.Context()))
			} else {
				must(t, gate.Rollback(t.Context()))
				s.await("it has committed", "EXISTS (SELECT FROM public.credits)")
				s.serve("b")
			}
			s.awaitStatus(id, "settled")
			a.thaw()
			a.stop() // It has dealt with whatever it held by the time it exits.

			s.expectAttempts(id, c.attempts)
			s.expectCredits(1)
			if calls := query[int](s, "SELECT last_value FROM public.calls"); calls != c.calls {
				t.Errorf("the function was called %d times, want %d", calls, c.calls)
			}
		})
	}
}
