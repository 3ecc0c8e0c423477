package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/signature"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

// noticeWriter counts the notices that hold a text.
type noticeWriter struct {
	text string
	seen atomic.Int32
}

func (w *noticeWriter) Write(p []byte) (int, error) {
	if strings.Contains(string(p), w.text) {
		w.seen.Add(1)
	}
	return len(p), nil
}

func TestListenMissesNothingAndSignsWithTheDevelopersSecret(t *testing.T) {
	p, _ := apptest.Serve(t, apptest.Settings{})
	laptop := apptest.NewApplication(t)
	behind, _ := url.Parse(p.URL())
	var away atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if away.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		httputil.NewSingleHostReverseProxy(behind).ServeHTTP(w, r)
	}))
	defer proxy.Close()
	p.Accept(apptest.Charge("evt_before"))

	args := []string{"listen", "in", "--server", proxy.URL, "--forward-to", laptop.URL, "--secret", "local", "--types", "charge.*"}
	t.Setenv(tokenVariable, p.Token(staff.Support))
	var said strings.Builder
	if status := run(t.Context(), args, nil, io.Discard, &said); status != 1 || !strings.Contains(said.String(), "role operator") {
		t.Errorf("with a support token: %d %s", status, said.String())
	}

	t.Setenv(tokenVariable, p.Token(staff.Operator))
	ctx, stop := context.WithCancel(t.Context())
	listening, lost, ended := &noticeWriter{text: "Listening"}, &noticeWriter{text: "does not answer"}, make(chan int)
	go func() { ended <- run(ctx, args, nil, io.Discard, io.MultiWriter(listening, lost)) }()
	pgtest.Eventually(t, "it listens", func() bool { return listening.seen.Load() > 0 })
	p.Accept(apptest.Charge("evt_1"))
	laptop.Await(1)

	away.Store(true)
	pgtest.Eventually(t, "it notices", func() bool { return lost.seen.Load() > 0 })
	p.Accept(apptest.StripeEvent{ID: "evt_other", Type: "invoice.paid"}.Body())
	// As if its transaction had begun well before the one of evt_1.
	late := p.Accept(apptest.Charge("evt_late"))
	p.AwaitIdle()
	pgtest.Backdate(t, p.Pool, time.Now().Add(-30*time.Second), late)
	p.Accept(apptest.Charge("evt_2"))
	away.Store(false)
	laptop.Await(3)
	stop()
	if status := <-ended; status != 0 {
		t.Errorf("it ended with %d", status)
	}

	local := apptest.Parse(t, apptest.Settings{Source: `secrets = ["local"]`}.For(laptop)).Sources["in"].Sender
	var got []string
	for _, call := range laptop.Calls() {
		got = append(got, local.Identify(call.Header, call.Body).EventID)
		if err := local.Verify(t.Context(), &signature.Request{Header: call.Header, Body: call.Body}, time.Now()); err != nil {
			t.Errorf("a copy does not verify: %v", err)
		}
	}
	if !slices.Equal(got, []string{"evt_1", "evt_late", "evt_2"}) {
		t.Errorf("the laptop got %v", got)
	}
}
