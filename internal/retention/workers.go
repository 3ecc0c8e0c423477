package retention

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
)

// A Worker is one of the Citus nodes that a spread ledger's bodies and search terms are on.
type Worker struct {
	// Address is its host and port.
	Address   string
	Bytes     int64
	hasBodies bool
	// Problem says why it was not measured. What it holds is then in no figure.
	Problem string
}

// measureTables returns every table's size, counting its shards, and the workers that it asked for those.
func (s *Service) measureTables(ctx context.Context) (tables []db.TableSizesRow, workers []Worker, err error) {
	var answers []db.ShardSizesRow
	err = db.Pipeline(ctx, s.pool,
		func(q *db.Queries) (err error) { tables, err = q.TableSizes(ctx); return err },
		func(q *db.Queries) (err error) { answers, err = q.ShardSizes(ctx); return err })
	if err != nil {
		return nil, nil, err
	}
	shardRows := map[int]int64{}
	for _, answer := range answers {
		worker := Worker{Address: answer.Worker}
		var shards []struct {
			Name        string
			Bytes, Rows int64
		}
		if !answer.Answered {
			worker.Problem = answer.Answer
		} else if err := json.Unmarshal([]byte(answer.Answer), &shards); err != nil {
			return nil, nil, fmt.Errorf("reading the sizes on %s: %w", worker.Address, err)
		}
		for _, shard := range shards {
			if at := slices.IndexFunc(tables, func(t db.TableSizesRow) bool { return t.Name == shard.Name }); at >= 0 {
				tables[at].Bytes += shard.Bytes
				worker.Bytes, worker.hasBodies = worker.Bytes+shard.Bytes, worker.hasBodies || tables[at].IsPartition
				// One shard without an estimate leaves the table without one.
				if shardRows[at] < 0 || shard.Rows < 0 {
					shardRows[at] = -1
				} else {
					shardRows[at] += shard.Rows
				}
				tables[at].Rows = shardRows[at]
			}
		}
		workers = append(workers, worker)
	}
	return tables, workers, nil
}

// Unmeasured lists the workers that did not answer.
func (st *Storage) Unmeasured() []Worker {
	return slices.DeleteFunc(slices.Clone(st.Workers), func(w Worker) bool { return w.Problem == "" })
}

// HalfSpread reports whether the search terms are on the workers, and the bodies are not.
func (st *Storage) HalfSpread() bool {
	return len(st.Workers) > 0 && !slices.ContainsFunc(st.Workers, func(w Worker) bool { return w.hasBodies || w.Problem != "" })
}

// CoordinatorBytes is the part of Bytes that is on no worker.
func (st *Storage) CoordinatorBytes() int64 {
	bytes := st.Bytes
	for _, worker := range st.Workers {
		bytes -= worker.Bytes
	}
	return bytes
}
