package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/loop"
)

const outlivingTarget = 1000 // Bytes.

// usage is what a database has done so far.
const usage = `SELECT (SELECT coalesce(sum(calls), 0) FROM pg_stat_statements s JOIN pg_database d ON d.oid = s.dbid WHERE d.datname = current_database())::float8,
	pg_database_size(current_database())::float8, (pg_current_wal_lsn() - '0/0')::float8`

// historySize is that of every table that pruning leaves, with its indexes.
const historySize = `SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class
	WHERE relnamespace = to_regnamespace('hookledger') AND relkind = 'r' AND NOT relispartition AND relname NOT LIKE '%queue'`

// A cost is what events take of the database.
type cost struct{ statements, bytes, wal float64 }

// sizeLoad is large because a busy table grows by megabytes at a time.
func (s *suite) sizeLoad(source string) bench.Load {
	return bench.Load{Source: source, Connections: bench.Connections, Events: s.Events / 20}
}

// size counts what one more event takes of the database. The first events also pay for the room in which the queues turn over.
func (s *suite) size(ctx context.Context) error {
	s.report.table("Per event", "Statements", "Bytes stored", "Bytes of WAL")
	var costs [2]cost
	for i, c := range []struct {
		name, source string
		start        starter
	}{{"Hookledger, delivering", bench.Live, s.hookledger}, {"A", bench.Held, s.bareClaim}} {
		err := s.inNewDatabase(ctx, func(database bench.Database) error {
			return s.on(ctx, database, c.start, func(subject *bench.Subject) (err error) {
				costs[i], err = s.costOf(ctx, subject, s.sizeLoad(c.source))
				return err
			})
		})
		if err != nil {
			return err
		}
		s.report.after = append(s.report.after, row(c.name, fmt.Sprintf("%.2f", costs[i].statements), fmt.Sprintf("%.0f", costs[i].bytes), fmt.Sprintf("%.0f", costs[i].wal)))
	}
	var stored comparison
	stored.add(costs[0].bytes, costs[1].bytes)
	s.report.compare("Bytes stored for an event, delivered and indexed", "A", "%.0f", stored, atMost(1.2))
	return s.inNewDatabase(ctx, func(database bench.Database) error {
		return s.on(ctx, database, s.hookledger, func(subject *bench.Subject) error { return s.outliving(ctx, database, subject) })
	})
}

// outliving receives and prunes two loads, and counts what the second leaves. The first pays for the room in which rows
// wait to be packed. Each is vacuumed as autovacuum would, which gives no room back but a table's end.
func (s *suite) outliving(ctx context.Context, database bench.Database, subject *bench.Subject) error {
	var sizes [2]float64
	load := s.sizeLoad(bench.Live)
	for i := range sizes {
		load.Age = time.Duration(len(sizes)-i) * time.Hour
		if _, err := subject.Measure(ctx, load); err != nil {
			return err
		}
		if err := awaitNone(ctx, subject, "hookledger.case_queue"); err != nil {
			return err
		}
		if err := s.command(ctx, database, subject, "prune", "--yes", "--older-than", "0s"); err != nil {
			return err
		}
		for range 2 { // An index uses the pages that one vacuum has emptied only after the next.
			if err := loop.Sleep(ctx, time.Second); err != nil {
				return err
			}
			if _, err := subject.Pool.Exec(ctx, "VACUUM"); err != nil {
				return err
			}
		}
		if err := subject.Pool.QueryRow(ctx, historySize).Scan(&sizes[i]); err != nil {
			return err
		}
	}
	bytes := (sizes[1] - sizes[0]) / float64(load.Events)
	s.report.add("Of those, bytes that stay once it is pruned", fmt.Sprintf("%.0f", bytes), "", "", fmt.Sprint("at most ", outlivingTarget), bytes <= outlivingTarget)
	return nil
}

// costOf sends the load twice, and counts the second.
func (s *suite) costOf(ctx context.Context, subject *bench.Subject, load bench.Load) (cost, error) {
	if _, err := subject.Pool.Exec(ctx, "CREATE EXTENSION pg_stat_statements"); err != nil {
		return cost{}, err
	}
	var totals [2]cost
	for i := range totals {
		if _, err := subject.Measure(ctx, load); err != nil {
			return cost{}, err
		}
		if err := subject.Pool.QueryRow(ctx, usage).Scan(&totals[i].statements, &totals[i].bytes, &totals[i].wal); err != nil {
			return cost{}, err
		}
	}
	s.report.noteMemory(subject)
	before, after, n := totals[0], totals[1], float64(load.Events)
	return cost{(after.statements - before.statements) / n, (after.bytes - before.bytes) / n, (after.wal - before.wal) / n}, nil
}
