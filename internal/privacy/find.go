package privacy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/search"
)

// A person is all that has been found about one email.
type person struct {
	// emails start with the one that was asked about. The others have been those of one of their customer records.
	emails []string
	// events are theirs, or name them. customers and objects are their ids at providers, which are kept apart because
	// a customer and an order can have one number.
	events             map[int64]*event
	customers, objects map[scopedID]bool
	// seen are all the events that have been read, and explored the customers whose events are among those.
	seen     map[int64]*event
	explored map[scopedID]bool
	// frames are the places in the archive that name them, whether or not an event refers to those.
	frames []archive.Place
	staged db.EraseStagedBodiesParams

	copies []heldCopy
	notes  []db.HookledgerNote
	cases  []db.HookledgerCase
}

// A heldCopy is one place in which a body is.
type heldCopy struct {
	EventID  int64
	SHA256   []byte
	Archived bool
}

type scopedID struct{ source, tenant, id string }

type event struct {
	db.EventsWithFactsRow
	fact *money.Fact // nil if it has none
	// theirs is false for somebody else's event that names them, such as an order that was a gift to them.
	theirs bool
}

func (e *event) scoped(id string) scopedID { return scopedID{e.Source, e.Tenant, id} }

// objectIDs are the ids that join the events of one payment or one subscription.
func objectIDs(f *money.Fact) []string {
	ids := []string{f.Payment, f.Purchase, f.Invoice, f.Subscription}
	if f.Kind != money.Customer && f.Kind != money.Mention {
		ids = append(ids, f.ID)
	}
	for i := range f.Parts {
		ids = append(ids, objectIDs(&f.Parts[i])...)
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

func (p *person) ids() []int64 { return slices.Sorted(maps.Keys(p.events)) }

// find looks in the index, then in every body, and follows what it finds to their other events.
func (s *Service) find(ctx context.Context, typed string) (*person, error) {
	email, err := cleanEmail(typed)
	if err != nil {
		return nil, err
	}
	if err := s.catchUpIndexing(ctx); err != nil {
		return nil, err
	}
	p := &person{
		emails: []string{email}, events: map[int64]*event{}, seen: map[int64]*event{},
		customers: map[scopedID]bool{}, objects: map[scopedID]bool{}, explored: map[scopedID]bool{},
	}
	for searched := 0; searched < len(p.emails); { // Following one can add more.
		named, err := s.naming(ctx, p, p.emails[searched])
		if searched++; err != nil {
			return nil, err
		}
		if err := s.follow(ctx, p, named); err != nil {
			return nil, fmt.Errorf("following their payments: %w", err)
		}
	}
	if err := s.addHeld(ctx, p); err != nil {
		return nil, fmt.Errorf("reading what is held: %w", err)
	}
	return p, nil
}

// naming returns the events that have an email anywhere.
func (s *Service) naming(ctx context.Context, p *person, email string) ([]int64, error) {
	named, err := db.Pinned(ctx, s.pool, func(q *db.Queries) ([]int64, error) { return q.EventsUnderTerms(ctx, []int64{search.Term(email)}) })
	if err != nil {
		return nil, fmt.Errorf("looking in the index: %w", err)
	}
	// In this order, a body that is being pruned meanwhile is seen in one place or the other.
	for _, scan := range []func(context.Context, *person, needle) ([]int64, error){s.scanDatabase, s.scanArchive} {
		ids, err := scan(ctx, p, needle(email))
		if err != nil {
			return nil, err
		}
		named = append(named, ids...)
	}
	return named, nil
}

// catchUpIndexing gives the latest events their facts, whether or not a server runs.
func (s *Service) catchUpIndexing(ctx context.Context) error {
	for {
		indexed, err := s.search.Index(ctx)
		if loop.Moved(ctx); err != nil {
			return err
		} else if indexed < search.EventsPerPass/4 {
			break
		}
	}
	q := db.New(s.pool)
	if err := q.AwaitIndexPasses(ctx); err != nil { // Other processes may have taken some.
		return err
	}
	return q.AwaitWorkers(ctx)
}

func (s *Service) addHeld(ctx context.Context, p *person) (err error) {
	var about db.NotesAboutParams
	var own []int64
	add := func(id scopedID) {
		about.Sources, about.Tenants, about.Subjects = append(about.Sources, id.source), append(about.Tenants, id.tenant), append(about.Subjects, id.id)
	}
	for _, id := range slices.AppendSeq(slices.Collect(maps.Keys(p.customers)), maps.Keys(p.objects)) {
		add(id)
	}
	for _, e := range p.events {
		if e.theirs {
			for _, email := range p.emails {
				add(e.scoped(email))
			}
			own = append(own, e.ID)
		}
	}
	var (
		stored   []db.StoredCopiesRow
		archived []db.ArchivedCopiesRow
	)
	err = db.Pipeline(ctx, s.pool,
		func(q *db.Queries) (err error) { stored, err = q.StoredCopies(ctx, p.ids()); return err },
		func(q *db.Queries) (err error) { archived, err = q.ArchivedCopies(ctx, p.ids()); return err },
		func(q *db.Queries) (err error) { p.notes, err = q.NotesAbout(ctx, about); return err },
		func(q *db.Queries) (err error) { p.cases, err = q.CasesOfEvents(ctx, own); return err })
	for _, row := range stored {
		p.copies = append(p.copies, heldCopy{EventID: row.EventID, SHA256: row.SHA256})
	}
	for _, row := range archived {
		p.copies = append(p.copies, heldCopy{EventID: row.EventID, SHA256: row.SHA256, Archived: true})
	}
	slices.SortStableFunc(p.copies, func(a, b heldCopy) int {
		return cmp.Or(cmp.Compare(a.EventID, b.EventID), slices.Compare(a.SHA256, b.SHA256))
	})
	return err
}
