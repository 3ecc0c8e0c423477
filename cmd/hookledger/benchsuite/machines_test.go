package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

// These need the tests' servers, and so are Go benchmarks. Each alternates between two ledgers, once an iteration.

func TestMain(m *testing.M) { pgtest.Main(m) }

func serveOn(b *testing.B, cluster *pgtest.Cluster) (p *apptest.Program, rate func() float64) {
	b.Helper()
	sink, err := bench.NewSink(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = sink.Close() })
	p = apptest.StartOn(b, cluster.URL(), fmt.Sprintf(
		"[sources.live]\nprovider = 'stripe'\nsecrets = [%q]\n[destinations.app]\nurl = %q\nconcurrency = %d\n[routes.live]\nsource = 'live'\nsteps = ['app']",
		bench.Secret, sink.URL(), bench.Workers))
	return p, func() float64 {
		began := time.Now()
		answers, err := bench.Load{Source: bench.Live, Connections: bench.Connections, Duration: 4 * time.Second}.Send(b.Context(), strings.TrimPrefix(p.URL(), "http://"))
		if err != nil {
			b.Fatal(err)
		}
		pgtest.Eventually(b, "all is delivered, indexed and checked for cases", func() bool {
			return apptest.Query[bool](p, "SELECT NOT (EXISTS (TABLE hookledger.queue) OR EXISTS (TABLE hookledger.index_queue) OR EXISTS (TABLE hookledger.case_queue))")
		})
		return float64(answers.Count) / time.Since(began).Seconds()
	}
}

func reportRatio(b *testing.B, ours, theirs func() float64) {
	b.Helper()
	var rate comparison
	for b.Loop() {
		rate.add(ours(), theirs())
	}
	b.ReportMetric(median(rate.ours), "events/s")
	b.ReportMetric(median(rate.ratios), "×plain")
}

func BenchmarkASynchronousStandby(b *testing.B) {
	primary := pgtest.Durable(b)
	primary.Standby()
	_, with := serveOn(b, primary)
	_, without := serveOn(b, pgtest.Durable(b))
	reportRatio(b, with, without)
}

func BenchmarkASpreadLedger(b *testing.B) {
	_, unspread := serveOn(b, pgtest.Unspread(b))
	p, rate := serveOn(b, pgtest.Durable(b))
	onWorkers := func() (workers, all float64) {
		measured, err := p.Retention.Storage(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		for _, part := range measured.Parts {
			if part.Name == "Unfinished work" {
				measured.Bytes -= part.Bytes
			}
		}
		return float64(measured.Bytes - measured.CoordinatorBytes()), float64(measured.Bytes)
	}
	workersBefore, allBefore := onWorkers()
	reportRatio(b, rate, unspread)
	workers, all := onWorkers()
	b.ReportMetric(100*(workers-workersBefore)/(all-allBefore), "%on-workers")
}
