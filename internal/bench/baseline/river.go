package baseline

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/hookledger/hookledger/internal/bench"
)

// WithRiver is baseline B: A, plus a River job in the same transaction, whose worker marks the row, forwards it and
// settles it. Its workers run until ctx ends.
func WithRiver(ctx context.Context, pool *pgxpool.Pool, sinkURL string) (http.Handler, error) {
	driver := riverpgxv5.New(pool)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}
	if _, err := pool.Exec(ctx, createLedger); err != nil {
		return nil, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &forwarder{pool: pool, url: sinkURL, client: &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: bench.Workers}, Timeout: 15 * time.Second,
	}})
	jobs, err := river.NewClient(driver, &river.Config{
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: bench.Workers}},
		Workers: workers, FetchCooldown: 10 * time.Millisecond, FetchPollInterval: 50 * time.Millisecond,
	})
	if err != nil {
		return nil, err
	}
	return receiver(func(ctx context.Context, id, eventType string, body []byte) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			inserted, err := tx.Exec(ctx, claim, id, eventType, body)
			if err == nil && inserted.RowsAffected() == 1 {
				_, err = jobs.InsertTx(ctx, tx, forward{EventID: id}, nil)
			}
			return err
		})
	}), jobs.Start(ctx)
}

// RiverFinished reports whether every job has completed.
func RiverFinished(ctx context.Context, pool *pgxpool.Pool) (finished bool, err error) {
	err = pool.QueryRow(ctx, "SELECT NOT EXISTS (SELECT FROM river_job WHERE state IN ('available', 'running', 'retryable'))").Scan(&finished)
	return finished, err
}

type forward struct {
	EventID string `json:"event_id"`
}

func (forward) Kind() string { return "forward" }

type forwarder struct {
	river.WorkerDefaults[forward]
	pool   *pgxpool.Pool
	client *http.Client
	url    string
}

func (f *forwarder) Work(ctx context.Context, job *river.Job[forward]) error {
	var payload []byte
	err := f.pool.QueryRow(ctx, "UPDATE ledger SET status = 'processing' WHERE id = $1 RETURNING payload", job.Args.EventID).Scan(&payload)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, f.url, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := f.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the sink answered %s", response.Status)
	}
	_, err = f.pool.Exec(ctx, "UPDATE ledger SET status = 'settled' WHERE id = $1", job.Args.EventID)
	return err
}
