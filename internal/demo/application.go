package demo

import (
	"hash/crc32"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// replayedCall is how long the application takes over a replayed event, so that a
// recovery lasts long enough to watch.
const replayedCall = 1200 * time.Millisecond

// trouble is how the application mishandles one event.
type trouble struct {
	path   string
	calls  int // how many more calls it affects; all of them if negative
	status int // zero: the call hangs until the caller gives up
	reply  string
}

// application is the team's own, behind every HTTP destination.
type application struct {
	// live turns on its delays, which loading the history does without.
	live atomic.Bool

	mu       sync.Mutex
	troubles map[string]*trouble // by event id
}

func (a *application) plan(m message, t trouble) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.troubles[m.id] = &t
}

func (a *application) troubleWith(r *http.Request) (trouble, bool) {
	id := r.Header.Get("Hookledger-Event-Id")
	a.mu.Lock()
	defer a.mu.Unlock()
	if t, planned := a.troubles[id]; planned {
		if t.path != r.URL.Path || t.calls == 0 {
			return trouble{}, false
		}
		t.calls--
		return *t, true
	}
	// One event in fifty meets a passing fault, though none that a person is watching recover.
	unlucky := crc32.ChecksumIEEE([]byte(id))%50 == 0 && r.Header.Get("Hookledger-Attempt") == "1" && r.Header.Get("Hookledger-Replay") == ""
	return trouble{status: http.StatusServiceUnavailable, reply: `{"error":"no database connection is free"}`}, unlucky
}

func (a *application) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // until it is read, the server cannot notice a caller hanging up
	t, troubled := a.troubleWith(r)
	switch {
	case troubled && t.status == 0:
		<-r.Context().Done()
	case troubled:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(t.status)
		_, _ = io.WriteString(w, t.reply)
	case r.Header.Get("Hookledger-Replay") != "":
		pause(r.Context(), replayedCall)
	case a.live.Load():
		pause(r.Context(), 40*time.Millisecond)
	}
}
