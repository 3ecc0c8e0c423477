package delivery

import (
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/ledger"
)

// A Desk shows deliveries and moves them on. It needs no workers in its own process: theirs find its changes by polling.
type Desk struct {
	pool     *pgxpool.Pool
	settings *config.Live
	ledger   *ledger.Ledger
}

// New returns a Desk. It touches no database.
func New(pool *pgxpool.Pool, settings *config.Live, l *ledger.Ledger) *Desk {
	return &Desk{pool: pool, settings: settings, ledger: l}
}
