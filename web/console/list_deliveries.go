package console

import (
	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/views/deliveries"
	"github.com/hookledger/hookledger/web/input"
)

func (s *Console) listStuck(c *request) error {
	filter, err := input.SurveyFilter(c.QueryParams())
	if err != nil {
		return err
	}
	page, cursor := deliveries.Stuck{Filter: filter}, c.text("cursor")
	if page.Survey, err = s.Deliveries.Survey(c.ctx()); err != nil {
		return err
	}
	// Finding that no row passes would read the whole of a very large backlog again.
	if page.Survey.CountedAt().IsZero() || page.Survey.Where(filter).Count() > 0 {
		if page.Page, err = s.Deliveries.List(c.ctx(), filter, cursor, ledger.DefaultLimit); err != nil {
			return err
		}
	}
	return c.render(deliveries.StuckPage(page))
}

// listFailures reads the groups and the rows side by side, since under a rare filter each reads the whole queue.
func (s *Console) listFailures(c *request) error {
	filter, err := input.FailureFilter(c.QueryParams())
	if err != nil {
		return err
	}
	page, cursor := deliveries.Failures{Filter: filter}, c.text("cursor")
	reads, ctx := errgroup.WithContext(c.ctx())
	reads.Go(func() (err error) { page.FailureReport, err = s.Deliveries.Failures(ctx, filter); return err })
	reads.Go(func() (err error) {
		page.Page, err = s.Deliveries.List(ctx, filter, cursor, ledger.DefaultLimit)
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	return c.render(deliveries.FailuresPage(page))
}
