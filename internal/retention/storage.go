package retention

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/db"
)

const (
	historyDays = 90
	// growthSpan is a week, so that a quiet weekend does not read as a trend.
	growthSpan = 7 * 24 * time.Hour
	// shortestGrowthSpan keeps a few busy minutes around midnight from being multiplied into a day.
	shortestGrowthSpan = 12 * time.Hour
	latestPrunes       = 20
)

// Storage is how large the ledger is, how it grows, and what pruning does about it. Nothing in it is counted from
// history, so it costs the same at any size.
type Storage struct {
	Now time.Time
	// Bytes is the whole schema, with its indexes.
	Bytes int64
	// Parts divides Bytes, largest first.
	Parts []Part
	// Workers are empty unless the ledger is spread.
	Workers []Worker
	// Months are the partitions up to the current one, newest first. MadeUntil is the end of the furthest.
	Months    []Month
	MadeUntil time.Time
	// History has one size a day, oldest first, and ends with the present one.
	History []Size
	// Growth is nil until there is an earlier size to compare with.
	Growth *Growth

	BodiesAge, PaymentsAge, Every time.Duration
	// HistoryAge is zero if events stay for ever.
	HistoryAge time.Duration
	// Archive is the location without its keys; empty when pruned bodies are deleted.
	Archive string
	InAll   Pruned
	// Prunes are the latest, newest first.
	Prunes   []Record
	Blockers []Blocker
}

// Part is a group of tables.
type Part struct {
	Name, Kept string
	Bytes      int64
}

// Month is one partition of bodies. Start is zero for the default partition.
type Month struct {
	Start time.Time
	Bytes int64
	// Bodies is PostgreSQL's estimate, negative when it has none yet.
	Bodies int64
}

// Size is one measurement of the whole schema.
type Size struct {
	At    time.Time
	Bytes int64
}

// Growth is the average change since an earlier measurement.
type Growth struct {
	BytesPerDay int64
	Since       time.Time
}

// Storage measures the ledger now.
func (s *Service) Storage(ctx context.Context) (Storage, error) {
	ages := s.settings.Load().Retention
	st := Storage{BodiesAge: ages.Bodies, PaymentsAge: ages.Payments, HistoryAge: ages.History, Every: Every(ages)}
	if ages.Archive != "" {
		st.Archive = "an unusable location"
		if opened, err := archive.Open(ages.Archive); err == nil {
			st.Archive = opened.String()
		}
	}
	var (
		sizes  []db.PastSizesRow
		prunes []db.HookledgerPrune
		inAll  db.PrunedInAllRow
	)
	err := db.Pipeline(ctx, s.pool,
		func(q *db.Queries) (err error) { st.Now, err = q.Now(ctx); return err },
		func(q *db.Queries) (err error) { sizes, err = q.PastSizes(ctx, historyDays); return err },
		func(q *db.Queries) (err error) { prunes, err = q.LatestPrunes(ctx, latestPrunes); return err },
		func(q *db.Queries) (err error) { inAll, err = q.PrunedInAll(ctx); return err },
	)
	if err != nil {
		return Storage{}, fmt.Errorf("measuring storage: %w", err)
	}
	tables, workers, err := s.measureTables(ctx)
	if err != nil {
		return Storage{}, fmt.Errorf("measuring storage: %w", err)
	}
	st.InAll, st.Workers = Pruned(inAll), workers
	st.addTables(tables)
	st.addHistory(sizes)
	for _, row := range prunes {
		st.Prunes = append(st.Prunes, recordOf(row))
	}
	st.Blockers, err = s.Blockers(ctx)
	return st, err
}

func (st *Storage) partOf(table db.TableSizesRow) Part {
	forGood := "For ever"
	if st.HistoryAge > 0 {
		forGood = "Until history expires"
	}
	if table.IsPartition {
		return Part{Name: "Bodies and headers", Kept: "Until they are old"}
	}
	switch table.Name {
	case "events", "receipts", "conflicts", "archived_bodies":
		return Part{Name: "Events and receipts", Kept: forGood}
	case "settled", "attempts", "effects", "entity_marks":
		return Part{Name: "Deliveries and attempts", Kept: forGood + "; replies until they are old"}
	case "queue", "index_queue":
		return Part{Name: "Unfinished work", Kept: "Until it is done"}
	case "search_terms", "payment_facts", "packed_terms", "packed_facts", "packed_until",
		"disputes", "notes", "cases", "case_terms", "watched_terms", "case_queue", "case_backlog", "undelivered_payments":
		return Part{Name: "Search and payments", Kept: forGood}
	default:
		return Part{Name: "Figures, replays, staff and audit", Kept: "Not pruned"}
	}
}

func (st *Storage) addTables(tables []db.TableSizesRow) {
	for _, table := range tables {
		st.Bytes += table.Bytes
		part := st.partOf(table)
		at := slices.IndexFunc(st.Parts, func(p Part) bool { return p.Name == part.Name })
		if at < 0 {
			at, st.Parts = len(st.Parts), append(st.Parts, part)
		}
		st.Parts[at].Bytes += table.Bytes

		switch m, ok := monthOfTable(table); {
		case ok:
			st.MadeUntil = m.end() // The tables come in order of name.
			if !m.start().After(st.Now) {
				st.Months = append(st.Months, Month{Start: m.start(), Bytes: table.Bytes, Bodies: table.Rows})
			}
		case table.IsPartition && table.Rows > 0:
			st.Months = append(st.Months, Month{Bytes: table.Bytes, Bodies: table.Rows})
		}
	}
	slices.SortStableFunc(st.Parts, func(a, b Part) int { return cmp.Compare(b.Bytes, a.Bytes) })
	slices.SortFunc(st.Months, func(a, b Month) int { return b.Start.Compare(a.Start) })
}

func (st *Storage) addHistory(sizes []db.PastSizesRow) {
	for _, size := range sizes {
		st.History = append(st.History, Size{At: size.MeasuredAt, Bytes: size.Bytes})
		// The last size that is a full span old, or else the first.
		if span := st.Now.Sub(size.MeasuredAt); span >= growthSpan || (st.Growth == nil && span >= shortestGrowthSpan) {
			st.Growth = &Growth{BytesPerDay: int64(float64(st.Bytes-size.Bytes) / span.Hours() * 24), Since: size.MeasuredAt}
		}
	}
	if len(st.Unmeasured()) > 0 { // A part of the ledger would read as a fall in its size.
		st.Growth = nil
	}
	st.History = append(st.History, Size{At: st.Now, Bytes: st.Bytes})
}

func (s *Service) recordSize(ctx context.Context) error {
	tables, workers, err := s.measureTables(ctx)
	if st := (Storage{Workers: workers}); err == nil && len(st.Unmeasured()) == 0 {
		st.addTables(tables)
		err = db.New(s.pool).RecordSize(ctx, st.Bytes)
	}
	if err != nil {
		return fmt.Errorf("recording the ledger's size: %w", err)
	}
	return nil
}
