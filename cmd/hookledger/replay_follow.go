package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/replay"
)

const (
	followEvery = 100 * time.Millisecond
	// logEvery spaces the lines that stand in for the bar when nobody is watching a terminal.
	logEvery = 5 * time.Second

	windowLayout = "2006-01-02 15:04:05 MST"
)

// A follower reports on a replay, on standard error, until it ends. It also carries the replay whenever no server
// does, but it never delivers: that would send all the other waiting work too.
type follower struct {
	g       *Globals
	replays *replay.Service
	id      int64

	bar      *progressbar.ProgressBar
	barPhase bool // Whether the bar shows the listing.
	warned   bool
	waitsFor string
	loggedAt time.Time
}

func (f *follower) follow(ctx context.Context) error {
	r, err := f.replays.Get(ctx, f.id)
	if err != nil {
		return err
	}
	serving, err := f.replays.Serving(ctx)
	if err != nil {
		return err
	}
	if r.Kind != replay.FromFile {
		f.say("Replay %d of %s, from %s to %s.", r.ID, r.Source, r.From.Local().Format(windowLayout), r.To.Local().Format(windowLayout))
	}
	// With no server, an import's work is done once its events are stored.
	storeOnly := r.Kind == replay.FromFile && !serving && r.Rate == 0

	carrying, stop := context.WithCancel(ctx)
	var carrier sync.WaitGroup
	carrier.Go(func() { f.replays.Carry(carrying, f.id, storeOnly) })
	defer func() { stop(); carrier.Wait() }()

	for f.loggedAt = time.Now(); ; {
		waitsFor, err := f.read(ctx, &r)
		switch {
		case ctx.Err() != nil:
			f.clearBar()
			return resultError{interruptedStatus, fmt.Sprintf("stopped following; replay %d goes on whenever serve runs, and can be cancelled in the console", f.id)}
		case db.IsAway(err):
			waitsFor = "Waiting for the database."
		case err != nil:
			return err
		case r.Ended() || (storeOnly && r.Phase == replay.Draining && r.Open > 0):
			f.warn(r)
			f.clearBar()
			return f.report(ctx, r)
		}
		f.warn(r)
		if waitsFor != f.waitsFor && waitsFor != "" && !storeOnly {
			f.say("%s", waitsFor)
		}
		f.waitsFor = waitsFor
		f.draw(r)
		select {
		case <-ctx.Done():
		case <-time.After(followEvery):
		}
	}
}

// read refreshes the replay, and says what it is waiting for if that is anything but its own work.
func (f *follower) read(ctx context.Context, r *replay.Replay) (waitsFor string, err error) {
	now, err := f.replays.Get(ctx, f.id)
	if err != nil {
		return "", err
	}
	stalled := now.Handled() == r.Handled()
	switch *r = now; {
	case r.State == replay.Paused:
		return "Paused. Waiting for somebody to resume it.", nil
	case r.Delay != nil:
		return r.Delay.Reason + ". Waiting, and then going on.", nil
	case r.Open == 0 || !stalled:
		return "", nil
	}
	if serving, err := f.replays.Serving(ctx); err != nil || !serving {
		return "Waiting for hookledger serve, which delivers: none is running. The replay goes on when one starts, even if you press Ctrl-C.", err
	}
	held, err := f.replays.Holdups(ctx, f.id)
	if len(held) > 0 && held[0].Paused {
		return "Waiting for the destination " + held[0].Destination + ", which is paused.", nil
	} else if len(held) > 0 {
		return "Waiting for the destination " + held[0].Destination + ", whose breaker is open.", nil
	}
	return "", err
}

func (f *follower) warn(r replay.Replay) {
	if f.warned || r.Phase == replay.Listing {
		return
	}
	f.warned = true
	for _, warning := range r.Warnings {
		f.say("Warning: %s", warning.Sentence(time.Local))
	}
}

func (f *follower) draw(r replay.Replay) {
	listing := r.Phase == replay.Listing
	done, total, text := r.Handled(), r.Total(), fmt.Sprintf("%d of %d, %d failed", r.Handled(), r.Total(), r.Failed)
	if left, known := r.TimeLeft(); known {
		text += fmt.Sprintf(", %.0f/s, %s left", r.Speed, left.Round(time.Second))
	}
	if listing {
		done, total, text = int64(100*r.Walked), 100, fmt.Sprintf("Listing: %d found", r.Found)
	}
	if file, ok := f.g.Stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		if time.Since(f.loggedAt) > logEvery && f.waitsFor == "" {
			f.loggedAt = time.Now()
			f.say("%s", text)
		}
		return
	}
	if f.bar == nil || listing != f.barPhase {
		f.clearBar()
		f.barPhase, f.bar = listing, progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(f.g.Stderr), progressbar.OptionSetWidth(24),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	f.bar.Describe(text)
	_ = f.bar.Set64(min(done, f.bar.GetMax64()-1)) // A full bar cannot be drawn again, or cleared.
}

func (f *follower) clearBar() {
	if f.bar != nil {
		_ = f.bar.Clear() // A terminal that has gone needs no clearing.
	}
}

func (f *follower) say(format string, args ...any) {
	f.clearBar()
	_, _ = fmt.Fprintf(f.g.Stderr, format+"\n", args...)
}
