package privacy

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/money"
)

// An Export is what is held about one person. Users' programs read its JSON, so a field is never renamed or removed.
type Export struct {
	Email       string          `json:"email"`
	OtherEmails []string        `json:"other_emails"`
	Records     []string        `json:"records"`
	Events      []exportedEvent `json:"events"`
	Notes       []exportedNote  `json:"notes"`
	Cases       []exportedCase  `json:"cases"`
}

type exportedEvent struct {
	ID         int64     `json:"id,string"`
	Source     string    `json:"source"`
	Tenant     string    `json:"tenant"`
	EventID    string    `json:"event_id"`
	Type       string    `json:"type"`
	ReceivedAt time.Time `json:"received_at"`
	// Mention says that it is somebody else's event, which names them.
	Mention bool           `json:"mention"`
	Fact    *exportedFact  `json:"details"`
	Copies  []exportedCopy `json:"copies"`
	Replies []string       `json:"replies"`
}

// An exportedFact is what outlives an event's bodies.
type exportedFact struct {
	Kind        money.Kind  `json:"kind"`
	ID          string      `json:"id,omitempty"`
	State       money.State `json:"state,omitempty"`
	At          time.Time   `json:"at,omitzero"`
	Customer    string      `json:"customer,omitempty"`
	Email       string      `json:"email,omitempty"`
	Name        string      `json:"name,omitempty"`
	Payment     string      `json:"payment,omitempty"`
	Order       string      `json:"order,omitempty"`
	Description string      `json:"description,omitempty"`
	Amount      string      `json:"amount,omitempty"`
	Refunded    string      `json:"refunded,omitempty"`
	Currency    string      `json:"currency,omitempty"`
	Card        string      `json:"card,omitempty"`
	Reason      string      `json:"reason,omitempty"`

	Parts []*exportedFact `json:"parts,omitempty"`
}

func exportFact(f *money.Fact) *exportedFact {
	if f == nil {
		return nil
	}
	e := &exportedFact{
		Kind: f.Kind, ID: f.ID, State: f.State, Customer: f.Customer, Email: f.Email, Name: f.Name, Payment: f.Payment, Order: f.Order,
		Description: f.Description, Currency: f.Currency, Card: strings.TrimSpace(f.Brand + " " + f.Last4), Reason: f.Reason,
	}
	if f.At != 0 {
		e.At = time.UnixMicro(f.At).UTC()
	}
	if f.Amount != 0 {
		e.Amount, e.Refunded = f.Amount.Decimal(f.Currency), f.Refunded.Decimal(f.Currency)
	}
	for i := range f.Parts {
		e.Parts = append(e.Parts, exportFact(&f.Parts[i]))
	}
	return e
}

// An exportedCopy has its body as text or, if that is not UTF-8, in base64.
type exportedCopy struct {
	SHA256     string      `json:"sha256"`
	Headers    http.Header `json:"headers"`
	Body       string      `json:"body,omitempty"`
	BodyBase64 []byte      `json:"body_base64,omitempty"`
}

type exportedNote struct {
	WrittenAt time.Time `json:"written_at"`
	Text      string    `json:"text"`
}

type exportedCase struct {
	OpenedAt   time.Time `json:"opened_at"`
	Summary    string    `json:"summary"`
	Resolution string    `json:"resolution"`
	Reason     string    `json:"reason"`
}

// Export gathers what is held about a person, in memory.
func (s *Service) Export(ctx context.Context, email string, by audit.Actor, reason string) (*Export, error) {
	p, err := s.find(ctx, email)
	if err != nil {
		return nil, err
	}
	sum, err := s.summarize(ctx, s.pool, p)
	if err != nil {
		return nil, err
	}
	export := &Export{Email: sum.Email, OtherEmails: sum.OtherEmails, Records: sum.Records, Notes: []exportedNote{}, Cases: []exportedCase{}}
	if export.Events, err = s.exportEvents(ctx, p); err != nil {
		return nil, fmt.Errorf("reading their events: %w", err)
	}
	for _, note := range p.notes {
		export.Notes = append(export.Notes, exportedNote{WrittenAt: note.WrittenAt.UTC(), Text: note.Text})
	}
	for _, one := range p.cases {
		export.Cases = append(export.Cases, exportedCase{OpenedAt: one.OpenedAt.UTC(), Summary: one.Summary, Resolution: one.Resolution, Reason: one.Reason})
	}
	return export, audit.Record(ctx, s.pool, audit.Entry{Actor: by, Action: "person.export", Target: sum.Email, Reason: reason, Detail: sum.counts()})
}

func (s *Service) exportEvents(ctx context.Context, p *person) ([]exportedEvent, error) {
	ids := p.ids()
	events := make([]exportedEvent, len(ids))
	of := func(id int64) *exportedEvent { i, _ := slices.BinarySearch(ids, id); return &events[i] }
	for i, id := range ids {
		e := p.events[id]
		events[i] = exportedEvent{
			ID: id, Source: s.settings.Load().Names.Sources.Name(e.Source), Tenant: e.Tenant, EventID: e.EventID, Type: e.Type,
			ReceivedAt: e.ReceivedAt.UTC(), Mention: !e.theirs, Fact: exportFact(e.fact), Copies: []exportedCopy{}, Replies: []string{},
		}
	}
	for _, held := range slices.CompactFunc(slices.Clone(p.copies), func(a, b heldCopy) bool {
		return a.EventID == b.EventID && slices.Equal(a.SHA256, b.SHA256)
	}) {
		body, err := s.ledger.Body(ctx, held.EventID, held.SHA256)
		if loop.Moved(ctx); fault.CodeOf(err) == fault.CodeGone {
			continue
		} else if err != nil {
			return nil, err
		}
		one := exportedCopy{SHA256: hex.EncodeToString(held.SHA256), Headers: body.Header, BodyBase64: body.Bytes}
		if utf8.Valid(body.Bytes) {
			one.Body, one.BodyBase64 = string(body.Bytes), nil
		}
		of(held.EventID).Copies = append(of(held.EventID).Copies, one)
	}
	replies, err := db.New(s.pool).RepliesOfEvents(ctx, ids)
	for _, row := range replies {
		of(row.EventID).Replies = append(of(row.EventID).Replies, row.Reply)
	}
	return events, err
}

// Write writes the export as JSON that a person can read.
func (e *Export) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(e)
}
