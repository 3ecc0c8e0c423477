package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/web/console"
)

const (
	pageTries  = 11
	pageTarget = 200 // Milliseconds.
)

// In these paths, the capitals stand for what the first event has.
var pagePaths = []string{
	"/", "/?period=30d", "/events", "/events?source=SOURCE&type=charge.succeeded", "/events?type=invoice.*", "/events?status=dead",
	"/events?status=pending", "/events?status=settled", "/events?outcome=delivered", "/events?outcome=dismissed", "/events?conflict=true",
	"/traffic/received?from=30d", "/traffic/delivered?from=30d&source=SOURCE", "/traffic/failed?from=30d",
	"/events?from=20d&to=19d", "/events/1", "/search?q=EMAIL",
	"/customers/SOURCE/CUSTOMER", "/disputes", "/disputes?show=closed", "/stuck", "/failures", "/conflicts", "/compare?a=1&b=2", "/replays", "/replays/new",
	"/sources", "/sources/SOURCE", "/destinations", "/storage", "/audit", "/staff",
	"/api/v1/events?limit=500", "/api/v1/events?event_id=EVENT", "/api/v1/events?entity=ENTITY", "/api/v1/events?q=EMAIL",
	"/api/v1/customers?q=EMAIL", "/api/v1/replays", "/api/v1/deliveries", "/api/v1/cases", "/api/v1/cases?state=closed",
}

type pageTime struct {
	path string
	ms   float64
}

type pageTimes []pageTime

func (t pageTimes) slowest() pageTime {
	return slices.MaxFunc(t, func(a, b pageTime) int { return cmp.Compare(a.ms, b.ms) })
}

// timePages returns each page's median time, as a signed-in admin gets it.
func (s *suite) timePages(ctx context.Context, subject *bench.Subject, source string) (pageTimes, error) {
	var (
		eventID, entity string
		stored          []byte
	)
	err := subject.Pool.QueryRow(ctx, `
		SELECT e.event_id, e.entity, f.packed FROM hookledger.events e JOIN hookledger.payment_facts f ON f.event_id = e.id WHERE e.id = 1`,
	).Scan(&eventID, &entity, &stored)
	if err != nil {
		return nil, err
	}
	fact, err := money.ReadStored(stored)
	if err != nil {
		return nil, err
	}
	fill := strings.NewReplacer("SOURCE", source, "EVENT", eventID, "ENTITY", entity, "CUSTOMER", fact.Customer, "EMAIL", fact.Email)
	get, err := signIn(ctx, subject, "")
	if err != nil {
		return nil, err
	}
	times := make(pageTimes, len(pagePaths))
	for i, path := range pagePaths {
		tries := make([]float64, pageTries)
		for try := range tries {
			began := time.Now()
			if err := get(fill.Replace(path)); err != nil {
				return nil, err
			}
			tries[try] = ms(time.Since(began))
		}
		times[i] = pageTime{path, median(tries)}
		s.log.Info("timed", "page", path, "ms", times[i].ms)
	}
	return times, nil
}

// signIn returns what fetches a page or an API list, and fails unless it is a 200. With live, it polls for that part.
func signIn(ctx context.Context, subject *bench.Subject, live string) (get func(path string) error, err error) {
	accounts, name := staff.New(subject.Pool), strings.ToLower(rand.Text())
	if _, err := accounts.AddUser(ctx, audit.CommandLine, name+"@example.com", staff.Admin, rand.Text()); err != nil {
		return nil, err
	}
	link, err := accounts.SignInLink(ctx, name+"@example.com")
	if err != nil {
		return nil, err
	}
	token, err := accounts.AddToken(ctx, audit.CommandLine, name, staff.Admin, 0)
	if err != nil {
		return nil, err
	}
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Jar: jar}
	get = func(path string) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+subject.Address+path, nil)
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Hookledger-Live", live)
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK || strings.HasPrefix(response.Request.URL.Path, "/sign-in") {
			return fmt.Errorf("GET %s ended at %s with %s", path, response.Request.URL.Path, response.Status)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}
	return get, get(console.LinkPath(link))
}

func (s *suite) comparePages(small, large pageTimes) {
	growth := make(pageTimes, len(large))
	for i := range large {
		growth[i] = pageTime{large[i].path, large[i].ms / small[i].ms}
	}
	slowest, steepest := large.slowest(), growth.slowest()
	i := slices.Index(growth, steepest)
	s.report.add(fmt.Sprintf("Slowest of %d pages and lists with %d stored (`%s`)", len(large), s.Events, slowest.path),
		fmt.Sprintf("%.0f ms", slowest.ms), "", "", fmt.Sprintf("under %d ms", pageTarget), slowest.ms < pageTarget)
	s.report.add(fmt.Sprintf("The page that slowed most (`%s`)", steepest.path), fmt.Sprintf("%.1f ms", large[i].ms),
		fmt.Sprintf("at %d: %.1f ms", s.Events/10, small[i].ms), fmt.Sprintf("%.2f", steepest.ms), "at most 2 ×", steepest.ms <= 2)
}
