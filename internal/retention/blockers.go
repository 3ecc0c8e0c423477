package retention

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookledger/hookledger/internal/db"
)

// The queue turns over so fast that a minute without vacuum is felt under load.
const (
	blockerAge          = time.Minute
	blockerTransactions = 10_000
)

// A Blocker keeps PostgreSQL from clearing away dead rows, so that the queue swells and deliveries slow down. Nothing
// is lost, and the speed returns when it ends.
type Blocker struct {
	// What names it, such as "Session 4711 (role app, psql, idle in transaction)".
	What string
	// Age is zero when PostgreSQL does not show it to Hookledger's role.
	Age time.Duration
	// Transactions is how many have begun since the oldest that it may still need.
	Transactions int64
	// Remedy is the SQL that ends it.
	Remedy string
}

// Sentence says what it is and how far behind.
func (b Blocker) Sentence() string {
	if b.Age > 0 {
		return fmt.Sprintf("%s has had a transaction open for %s.", b.What, strings.TrimSpace(humanize.RelTime(time.Time{}, time.Time{}.Add(b.Age), "", "")))
	}
	return fmt.Sprintf("%s is %s behind.", b.What, count(b.Transactions, "transaction", "transactions"))
}

// Blockers lists what has been holding back vacuum for a while, worst first. It reads no table, so any page may ask.
func (s *Service) Blockers(ctx context.Context) ([]Blocker, error) {
	return s.blockers(ctx, db.VacuumBlockersParams{MinAge: blockerAge, MinTransactions: blockerTransactions})
}

// blockers leaves out the text of a session's query, which may hold another application's secrets.
func (s *Service) blockers(ctx context.Context, from db.VacuumBlockersParams) ([]Blocker, error) {
	rows, err := db.New(s.pool).VacuumBlockers(ctx, from)
	if err != nil {
		return nil, fmt.Errorf("looking for long transactions: %w", err)
	}
	blockers := make([]Blocker, len(rows))
	for i, row := range rows {
		b := Blocker{Age: time.Duration(row.Seconds) * time.Second, Transactions: row.Transactions}
		quoted := "'" + strings.ReplaceAll(row.Name, "'", "''") + "'"
		switch row.Kind {
		case "prepared":
			b.What, b.Remedy = "The prepared transaction "+quoted, "ROLLBACK PREPARED "+quoted+";"
		case "slot":
			b.What, b.Remedy = "The replication slot "+quoted, "SELECT pg_drop_replication_slot("+quoted+");"
		default:
			about := "role " + row.Role
			for _, more := range []string{row.Application, row.State} {
				if more != "" {
					about += ", " + more
				}
			}
			b.What, b.Remedy = fmt.Sprintf("Session %s (%s)", row.Name, about), "SELECT pg_terminate_backend("+row.Name+");"
		}
		blockers[i] = b
	}
	return blockers, nil
}
