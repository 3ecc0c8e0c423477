package delivery

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
)

const (
	maxLeaseBatch = 256
	// maxLookahead is how far past its free slots a search may look, when it keeps meeting rows that must wait.
	maxLookahead = 1000
	// A turn costs as much as twenty steps do. So one that has leased busyTurn steps, all just queued, and has left no work
	// behind, is followed by a rest in which more gather.
	busyTurn = 8
	restTime = 15 * time.Millisecond
	// minRatePause keeps a high rate from being met one call per transaction.
	minRatePause = 20 * time.Millisecond
	errorPause   = 250 * time.Millisecond
	// lastFlush is how long a stop goes on trying to record results. What is left is swept when its lease lapses.
	lastFlush = 3 * time.Second
)

// A dispatcher is one process's loop for one destination. Each turn is one transaction, which records every result
// that has come in and leases steps for the slots that they freed. A slow destination therefore delays no other.
type dispatcher struct {
	w *Workers
	// id is the destination's, and stop ends the dispatcher once that has left the settings.
	id   string
	stop context.CancelFunc

	wakeups loop.Signal
	results chan result
	// held says that the destination was paused, or its breaker open, at the last turn.
	held atomic.Bool
	// failing says that the last turn failed.
	failing atomic.Bool

	http      httpCaller
	bigBodies *semaphore.Weighted

	// The rest belongs to run.
	registered bool
	inFlight   int
	unrecorded []result
	lookahead  int32
	restUntil  time.Time
	lanes      functionLanes
	// probing says that the breaker was open at the last turn, and the destination not paused.
	probing bool
	// breakerOpen is what the log last said.
	breakerOpen bool
	// leased counts steps, and servedAt is that count at each route's latest, by the route's ID.
	leased   int64
	servedAt map[string]int64
	// hasCalledFunction says that some of the function pool's connections may be its own.
	hasCalledFunction bool
}

func newDispatcher(w *Workers, id string, stop context.CancelFunc) *dispatcher {
	return &dispatcher{
		w: w, id: id, stop: stop,
		wakeups: loop.NewSignal(), results: make(chan result, maxLeaseBatch),
		bigBodies: semaphore.NewWeighted(bigBodyBudget), servedAt: map[string]int64{},
	}
}

func (d *dispatcher) name() string { return d.w.Settings.Load().Names.Destinations.Name(d.id) }

func (d *dispatcher) run(ctx context.Context) {
	// Steps outlive ctx by the drain. A turn is never cancelled: its leases might be committed and then never run.
	lasting := context.WithoutCancel(ctx)
	steps, interrupt := context.WithCancel(lasting)
	defer d.leaveFunctionPool()
	defer d.http.close()
	defer interrupt()

	var (
		stop   = ctx.Done()
		giveUp <-chan time.Time
		again  = time.NewTimer(0)
	)
	for stop != nil || d.inFlight > 0 || len(d.unrecorded) > 0 {
		select {
		case <-stop:
			stop, giveUp = nil, time.After(d.w.Drain+lastFlush)
			defer time.AfterFunc(d.w.Drain, interrupt).Stop()
		case <-giveUp:
			go d.discard(d.inFlight)
			return
		case r := <-d.results:
			d.collect(r)
		case <-d.wakeups:
		case <-again.C:
		}
		time.Sleep(time.Until(d.restUntil))
		for range len(d.results) {
			d.collect(<-d.results)
		}
		pause, err := d.turn(lasting, steps, ctx.Err() == nil)
		if wasFailing := d.failing.Swap(err != nil); err != nil && !wasFailing {
			d.w.Log.Warn("workers will try again", "doing", "leasing and recording steps", "destination", d.name(), "error", err)
		}
		if err != nil {
			pause = errorPause
		}
		if pause > 0 {
			again.Reset(pause)
		}
	}
}

func (d *dispatcher) collect(r result) {
	if d.inFlight--; r.lane != nil {
		d.lanes.finish(r)
	}
	d.unrecorded = append(d.unrecorded, r)
}

// discard takes the results of steps that outlive the dispatcher, so that their goroutines can end.
func (d *dispatcher) discard(count int) {
	for range count {
		<-d.results
	}
}

// turn records results and, if leasing, starts new steps. It returns how soon to look again unasked, or zero.
func (d *dispatcher) turn(ctx, steps context.Context, leasing bool) (time.Duration, error) {
	settings := d.w.Settings.Load()
	destination := settings.DestinationByID(d.id)
	var ask db.LeaseStepsParams
	if leasing && destination != nil && destination.Locked == "" { // A process that has the key may take it.
		ask = d.leaseParams(settings, destination)
	}
	if d.hasCalledFunction {
		defer func() { d.w.functions.keep(d, d.lanes.open) }()
	}
	if ask.Room <= 0 && len(d.unrecorded) == 0 {
		return 0, nil
	}
	if d.probing && ask.Room > 0 {
		if err := d.aimProbe(ctx, &ask); err != nil {
			return 0, err
		}
	}
	began := time.Now()
	rows, err := d.exchange(ctx, settings, d.unrecorded, ask)
	switch {
	case refusesRows(err) && len(d.unrecorded) > 0:
		return time.Millisecond, d.recordApart(ctx, settings, len(d.unrecorded))
	case db.IsDeadlock(err), db.IsUniqueViolation(err):
		// Two destinations reached for one entity's turn at once, and the index refused the second.
		return time.Millisecond, nil
	case err != nil:
		return 0, err
	}
	d.forget(len(d.unrecorded))

	started, more := d.begin(steps, settings, rows, began)
	if started >= busyTurn && started < int(ask.Room) && !hasWaited(rows) {
		d.restUntil = began.Add(restTime)
	}
	switch {
	case more || started == maxLeaseBatch, ask.UntriedID != 0 && !d.probing:
		d.wakeups.Send()
	case d.probing:
		return probeEvery, nil
	case started > 0 && destination.Rate > 0:
		return max(minRatePause, time.Duration(float64(time.Second)/destination.Rate)), nil
	}
	return 0, nil
}

func hasWaited(rows []db.LeaseStepsRow) bool {
	return slices.ContainsFunc(rows, func(row db.LeaseStepsRow) bool { return !row.JustQueued })
}

// begin starts the steps among rows that were leased at the given time, and counts them. more says that other rows
// were set aside, beyond which there may be work.
func (d *dispatcher) begin(steps context.Context, settings *config.Settings, rows []db.LeaseStepsRow, at time.Time) (started int, more bool) {
	var (
		leases     []*lease
		passedOver int32
	)
	for _, row := range rows {
		if passedOver = row.PassedOver; row.Status != "processing" {
			more = true
			continue
		}
		d.leased++
		d.servedAt[row.Route] = d.leased
		leases = append(leases, &lease{
			LeaseStepsRow: row, route: settings.RouteByID(row.Route), destination: settings.DestinationByID(d.id),
			source: settings.SourceByID(row.Source), term: settings.Server.Lease,
		})
	}
	if len(leases) > 0 {
		if d.hasCalledFunction {
			d.lanes.fill(leases)
		}
		d.inFlight += len(leases)
		d.w.leases.add(leases, at)
		go d.start(steps, leases)
	}
	if more {
		passedOver = 2*d.lookahead + 16
	}
	d.lookahead = min(passedOver, maxLookahead)
	return len(leases), more
}

func (d *dispatcher) leaseParams(settings *config.Settings, destination *config.Destination) db.LeaseStepsParams {
	room := min(destination.Concurrency-d.inFlight, maxLeaseBatch)
	if destination.Function != "" {
		d.hasCalledFunction = true
		d.lanes.reserved = d.w.functions.reserve(d, d.lanes.open, room, countFunctions(settings))
		room = min(room, d.lanes.reserved*d.lanes.length())
	} else {
		d.leaveFunctionPool()
	}
	ask := db.LeaseStepsParams{
		Destination: d.id, Worker: d.w.Name, Lease: settings.Server.Lease, Lookahead: d.lookahead,
		Room: int32(room), Concurrency: int32(destination.Concurrency), Rate: destination.Rate,
	}
	for _, route := range settings.Routes {
		if slices.Contains(route.StepIDs, d.id) {
			ask.Routes = append(ask.Routes, route.ID)
		}
	}
	// Routes take turns: the one that has gone longest without a slot is first.
	slices.SortFunc(ask.Routes, func(a, b string) int { return cmp.Or(cmp.Compare(d.servedAt[a], d.servedAt[b]), cmp.Compare(a, b)) })
	return ask
}

// exchange is the turn's one transaction.
func (d *dispatcher) exchange(ctx context.Context, settings *config.Settings, results []result, ask db.LeaseStepsParams) ([]db.LeaseStepsRow, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var (
		state      db.LockDestinationRow
		rows       []db.LeaseStepsRow
		record     = newRecording(settings, results, d.w.Intake.Compact())
		statements = []db.Statement{db.PinnedPlans(ctx)}
	)
	if !d.registered {
		statements = append(statements, func(q *db.Queries) error { return q.RegisterDestination(ctx, d.id) })
	}
	statements = append(statements, func(q *db.Queries) (err error) { state, err = q.LockDestination(ctx, d.id); return err })
	statements = append(statements, healthStatements(ctx, settings.DestinationByID(d.id), results)...)
	statements = append(statements, record.statements(ctx)...)
	if ask.Room > 0 {
		statements = append(statements, func(q *db.Queries) (err error) { rows, err = q.LeaseSteps(ctx, ask); return err })
	}
	if err := db.Pipeline(ctx, d.w.Pool, statements...); err != nil {
		return nil, err
	}
	if state.BreakerOpen && !d.breakerOpen {
		d.w.Log.Error("a destination's breaker is open", "destination", d.name())
	} else if d.breakerOpen && !state.BreakerOpen {
		d.w.Log.Info("a destination's breaker has closed", "destination", d.name())
	}
	d.breakerOpen = state.BreakerOpen
	d.registered, d.probing = true, state.BreakerOpen && !state.Paused
	d.held.Store((state.Paused || state.BreakerOpen) && len(rows) == 0)
	d.w.committed(record)
	return rows, nil
}

// forget lets go of the first count results in hand, and so stops renewing their leases.
func (d *dispatcher) forget(count int) {
	d.w.leases.remove(d.unrecorded[:count])
	d.w.churn.Add(int64(count))
	d.unrecorded = slices.Delete(d.unrecorded, 0, count)
}
