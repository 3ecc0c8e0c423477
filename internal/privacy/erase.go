package privacy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/payload"
	"github.com/hookledger/hookledger/internal/search"
)

const (
	// pseudonymDomain ends the address that stands for an erased guest, whose payments nothing else holds together.
	pseudonymDomain = "@erased.invalid"
	erasePatience   = 30 * time.Minute
)

// Preview says what Erase would remove, and changes nothing but the audit log.
func (s *Service) Preview(ctx context.Context, email string, by audit.Actor) (Summary, error) {
	p, err := s.find(ctx, email)
	if err != nil {
		return Summary{}, err
	}
	sum, err := s.summarize(ctx, s.pool, p)
	if err != nil {
		return sum, err
	}
	return sum, audit.Record(ctx, s.pool, audit.Entry{Actor: by, Action: "person.look_up", Target: "a person", Detail: sum.counts()})
}

// Erase removes a person from the database in one transaction, and then from the archive. If that second part is cut
// short, the next erasure or prune finishes it.
func (s *Service) Erase(ctx context.Context, email string, by audit.Actor, reason string) (sum Summary, err error) {
	p, err := s.find(ctx, email)
	if err != nil {
		return sum, err
	}
	slow, cancel := loop.Allow(ctx, erasePatience)
	defer cancel()
	err = pgx.BeginFunc(slow, s.pool, func(tx pgx.Tx) error {
		q := db.New(tx)
		err := db.Pipeline(slow, tx,
			func(q *db.Queries) error {
				return q.LimitTransaction(slow, db.LimitTransactionParams{StatementMs: erasePatience.Milliseconds(), IdleMs: time.Minute.Milliseconds()})
			},
			func(q *db.Queries) error { return q.AwaitIndexPasses(slow) },
			func(q *db.Queries) error { return q.LockEvents(slow, p.ids()) },
			func(q *db.Queries) error { return q.AwaitWorkers(slow) },
			func(q *db.Queries) error { return q.CommitInTwoPhases(slow) })
		if err != nil {
			return err
		}
		if sum, err = s.summarize(slow, tx, p); err != nil {
			return err
		} else if sum.Obstacle != "" {
			return fault.Conflict("nothing was erased, because %s", sum.Obstacle)
		}
		id, err := q.AddErasure(slow, db.AddErasureParams{Ids: p.ids(), Hashes: p.hashes()})
		if err == nil {
			err = s.remove(slow, tx, p, fmt.Sprint("person-", id, pseudonymDomain))
		}
		if err != nil {
			return fmt.Errorf("erasing: %w", err)
		}
		return audit.Record(slow, tx, audit.Entry{Actor: by, Action: "person.erase", Target: fmt.Sprint("erasure ", id), Reason: reason, Detail: sum.counts()})
	})
	if err != nil {
		return sum, err
	}
	sum.Erased = true
	if err := s.retention.BlankArchive(ctx); err != nil {
		return sum, fault.Conflict("they are erased from the database, but not yet from the archive: run it again. %v", err)
	}
	return sum, nil
}

func (sum Summary) counts() string {
	return fmt.Sprintf("events: %d, bodies: %d, notes: %d", sum.Events, sum.Bodies, sum.Notes)
}

func (p *person) hashes() (hashes [][]byte) {
	for _, email := range p.emails {
		hashes = append(hashes, search.EmailHash(email))
	}
	for _, ids := range []map[scopedID]bool{p.customers, p.objects} {
		for id := range ids {
			hashes = append(hashes, search.IDHash(id.source, id.id))
		}
	}
	return hashes
}

func (s *Service) remove(ctx context.Context, tx pgx.Tx, p *person, pseudonym string) error {
	notes := db.EraseNotesParams{EventIds: p.ids(), Pseudonym: pseudonym}
	for _, note := range p.notes {
		notes.NoteIds, notes.NoteTexts = append(notes.NoteIds, note.ID), append(notes.NoteTexts, payload.Excerpt(note.Text, audit.MaxText))
	}
	for _, email := range p.emails {
		notes.EmailTerms = append(notes.EmailTerms, search.Term(email))
	}
	for _, one := range p.cases {
		notes.CaseIds = append(notes.CaseIds, one.ID)
	}
	var blanks db.AddArchiveBlanksParams
	for _, at := range p.frames {
		blanks.Objects, blanks.Offsets, blanks.Lengths = append(blanks.Objects, at.Object), append(blanks.Offsets, at.Offset), append(blanks.Lengths, at.Length)
	}
	statements := []db.Statement{
		func(q *db.Queries) error { return q.EraseBodies(ctx, p.ids()) },
		func(q *db.Queries) error { return q.EraseContents(ctx, p.ids()) },
		func(q *db.Queries) error { return q.EraseNotes(ctx, notes) },
		func(q *db.Queries) error { return q.EraseStagedBodies(ctx, p.staged) },
		func(q *db.Queries) error { return q.AddArchiveBlanks(ctx, blanks) },
	}
	for _, email := range p.emails {
		statements = append(statements, func(q *db.Queries) error { return q.EraseMentions(ctx, needle(email).longestRun()) })
	}
	if err := db.Pipeline(ctx, tx, statements...); err != nil {
		return err
	}
	r := redactor{emails: p.emails, pseudonym: pseudonym}
	var redactions []search.Redaction
	for _, id := range p.ids() {
		e := p.events[id]
		if e.fact != nil {
			r.redact(e.fact, e.theirs)
		}
		redactions = append(redactions, search.Redaction{EventID: id, SourceID: e.Source, Tenant: e.Tenant, BodySHA256: e.BodySHA256, Fact: e.fact})
	}
	return s.search.Redact(ctx, tx, redactions)
}

// A redactor takes a person out of facts, and leaves them adding up as before.
type redactor struct {
	emails, cards []string
	pseudonym     string
}

func (r *redactor) redact(f *money.Fact, theirs bool) {
	for _, text := range []*string{&f.Email, &f.Order, &f.Description, &f.Reason, &f.InvoiceNumber, &f.Customer, &f.Name} {
		names := slices.ContainsFunc(r.emails, func(email string) bool { return needle(email).isIn([]byte(*text)) })
		if names && (!theirs || text != &f.Email) {
			*text = ""
		}
	}
	if theirs {
		if f.Email != "" && f.Customer == "" {
			f.Email = r.pseudonym
		} else {
			f.Email = ""
		}
		// Which payments were on one card decides what counts as a double charge.
		if card := f.Card + " " + f.Last4; card != " " {
			if !slices.Contains(r.cards, card) {
				r.cards = append(r.cards, card)
			}
			f.Card = fmt.Sprint("card ", slices.Index(r.cards, card)+1, " of ", r.pseudonym)
		}
		f.Name, f.Last4, f.WalletLast4, f.Description, f.BankReference = "", "", "", "", ""
	}
	for i := range f.Parts {
		r.redact(&f.Parts[i], theirs)
	}
}
