package alert

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
)

const (
	sendLease   = callTimeout + 2*queryTimeout
	longestWait = 15 * time.Second
)

// A state says which of an alert's two messages this is.
type state string

const (
	raised  state = "raised"
	cleared state = "cleared"
)

// A message is what the alert URL gets.
type message struct {
	Text     string    `json:"text"`
	Kind     Kind      `json:"kind"`
	Source   string    `json:"source"`
	URL      string    `json:"url"`
	State    state     `json:"state"`
	RaisedAt time.Time `json:"raised_at"`
}

func (r *runner) message(state state, kind Kind, source, path string, raisedAt time.Time, text string) message {
	address := r.ConsoleURL + path
	if server := r.Settings.Load().Server; server.BaseURL != nil {
		address = server.BaseURL.Scheme + "://" + server.BaseURL.Host + server.Prefix + path
	}
	if state == cleared {
		text = "Cleared: " + text
	}
	// A cause quotes other programs, and Slack reads what is between angle brackets as a link or a mention.
	text = strings.NewReplacer("<", "‹", ">", "›").Replace(text)
	// Slack shows the text alone, so the link is in there too.
	return message{Text: text + "\n" + address, Kind: kind, Source: source, URL: address, State: state, RaisedAt: raisedAt.UTC()}
}

// send posts what is due. Every process that has an alert URL does it, each message under a lease.
func (r *runner) send(ctx context.Context) error {
	for ctx.Err() == nil {
		address := r.Settings.Load().Alerts.URL
		if address == "" {
			return nil
		}
		// A stop does not cut it off: a message that has gone but is not marked would go again.
		if more, err := r.sendNext(context.WithoutCancel(ctx), address); !more {
			return err
		}
	}
	return nil
}

func (r *runner) sendNext(ctx context.Context, address string) (more bool, err error) {
	leaseCtx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	q := db.New(r.WatchPool)
	a, err := q.LeaseAlertToSend(leaseCtx, sendLease)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}

	m := r.message(raised, Kind(a.Kind), a.Source, a.Path, a.RaisedAt, a.Text)
	if a.Announced {
		m = r.message(cleared, Kind(a.Kind), a.Source, a.Path, a.RaisedAt, a.AllClear)
	}
	refusal := post(ctx, address, m)

	ctx, cancel = context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	switch {
	case refusal != nil:
		if a.Tries == 1 {
			r.Log.Warn("an alert was not taken, and will be sent again", "kind", a.Kind, "error", refusal)
		}
		return false, q.PostponeAlert(ctx, db.PostponeAlertParams{
			ID: a.ID, Tries: a.Tries, Wait: min(time.Duration(a.Tries)*time.Second, longestWait), Unsent: fmt.Sprintf("the alert URL: %v", refusal),
		})
	case a.Announced:
		err = q.DeleteAlert(ctx, a.ID)
	default:
		err = q.MarkAlertAnnounced(ctx, a.ID)
	}
	return err == nil, err
}
