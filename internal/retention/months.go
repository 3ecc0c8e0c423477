package retention

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hookledger/hookledger/internal/db"
)

const (
	monthsAhead = 12
	// partitionName is a layout for package time.
	partitionName = "bodies_2006_01"
	// lockLimit is the longest that a change of partitions waits for its lock, because the receiver may be waiting
	// behind it.
	lockLimit = "100ms"
)

// month is one partition of hookledger.bodies: a calendar month in UTC.
type month struct {
	year  int
	month time.Month
}

func monthOf(t time.Time) month { return month{t.UTC().Year(), t.UTC().Month()} }

func (m month) start() time.Time { return time.Date(m.year, m.month, 1, 0, 0, 0, 0, time.UTC) }
func (m month) end() time.Time   { return m.start().AddDate(0, 1, 0) }
func (m month) table() string    { return "hookledger." + m.start().Format(partitionName) }

// monthOfTable is false for the default partition and for every other table.
func monthOfTable(table db.TableSizesRow) (month, bool) {
	start, err := time.Parse(partitionName, table.Name)
	return monthOf(start), err == nil && table.IsPartition
}

// makeMonths adds the partitions of the next twelve months. It leaves a missing current month to the default
// partition, because attaching it would fail the claims that are on their way there.
func (s *Service) makeMonths(ctx context.Context, now time.Time) error {
	tables, err := db.New(s.pool).TableSizes(ctx)
	if err != nil {
		return fmt.Errorf("listing partitions: %w", err)
	}
	exists := map[month]bool{}
	for _, table := range tables {
		if m, ok := monthOfTable(table); ok {
			exists[m] = true
		}
	}
	var errs []error
	for ahead := 1; ahead <= monthsAhead; ahead++ {
		m := monthOf(monthOf(now).start().AddDate(0, ahead, 0))
		if exists[m] {
			continue
		}
		if err := s.makeMonth(ctx, m); err != nil {
			errs = append(errs, fmt.Errorf("making the partition %s: %w", m.table(), err))
		}
	}
	return errors.Join(errs...)
}

// makeMonth creates and then attaches, which unlike PARTITION OF takes no lock that a claim needs.
func (s *Service) makeMonth(ctx context.Context, m month) error {
	return db.Script(ctx, s.pool, "BEGIN", "SET LOCAL lock_timeout = '"+lockLimit+"'", "SET LOCAL statement_timeout = '2s'",
		"CREATE TABLE "+m.table()+" (LIKE hookledger.bodies INCLUDING ALL)",
		fmt.Sprintf("ALTER TABLE hookledger.bodies ATTACH PARTITION %s FOR VALUES FROM ('%s') TO ('%s')",
			m.table(), m.start().Format(time.RFC3339), m.end().Format(time.RFC3339)), "COMMIT")
}

// timedOut is true of a statement that reached one of its transaction's time limits.
func timedOut(err error) bool {
	const lockNotAvailable, idleTooLong = "55P03", "25P03"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return db.IsCancelled(err) || ok && (refusal.Code == lockNotAvailable || refusal.Code == idleTooLong)
}
