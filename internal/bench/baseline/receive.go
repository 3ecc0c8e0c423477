package baseline

import (
	"context"
	"crypto/hmac"
	"encoding/hex"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"

	"github.com/hookledger/hookledger/internal/bench"
)

const (
	createLedger = `CREATE TABLE IF NOT EXISTS ledger (
		id text PRIMARY KEY, type text NOT NULL, payload jsonb NOT NULL,
		status text NOT NULL DEFAULT 'pending', received_at timestamptz NOT NULL DEFAULT now())`
	claim = `INSERT INTO ledger (id, type, payload) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
)

// BareClaim is baseline A: verify, then one insert of a jsonb row per request, and nothing else.
func BareClaim(ctx context.Context, pool *pgxpool.Pool) (http.Handler, error) {
	_, err := pool.Exec(ctx, createLedger)
	return receiver(func(ctx context.Context, id, eventType string, body []byte) error {
		_, err := pool.Exec(ctx, claim, id, eventType, body)
		return err
	}), err
}

func receiver(store func(ctx context.Context, id, eventType string, body []byte) error) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /webhooks/", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil || !verified(r.Header.Get("Stripe-Signature"), body) {
			http.Error(w, "not verified", http.StatusUnauthorized)
			return
		}
		if err := store(r.Context(), gjson.GetBytes(body, "id").Str, gjson.GetBytes(body, "type").Str, body); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})
	return mux
}

func verified(header string, body []byte) bool {
	timestamp, signature, _ := strings.Cut(strings.TrimPrefix(header, "t="), ",v1=")
	seconds, _ := strconv.ParseInt(timestamp, 10, 64)
	given, _ := hex.DecodeString(signature)
	return time.Since(time.Unix(seconds, 0)).Abs() < 5*time.Minute && hmac.Equal(given, bench.Signature(timestamp, body))
}
