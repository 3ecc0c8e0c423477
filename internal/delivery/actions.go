package delivery

import (
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/ledger"
)

// Actions show deliveries and move them on. They need no workers in their own process: those find changes by polling.
type Actions struct {
	pool     *pgxpool.Pool
	settings *config.Live
	ledger   *ledger.Ledger
	surveys  sharedSurvey
	standing atomic.Pointer[standingSurvey]
}

// New returns Actions. It touches no database.
func New(pool *pgxpool.Pool, settings *config.Live, l *ledger.Ledger) *Actions {
	return &Actions{pool: pool, settings: settings, ledger: l}
}
