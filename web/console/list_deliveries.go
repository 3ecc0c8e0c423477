package console

import (
	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/views/deliveries"
	"github.com/hookledger/hookledger/web/input"
)

// On both pages the groups and, under a rare filter, the rows each read the whole queue, so they are read side by side.

func (s *Console) listStuck(c *request) error {
	filter, err := input.SurveyFilter(c.QueryParams())
	if err != nil {
		return err
	}
	page, cursor := deliveries.Stuck{Filter: filter}, c.text("cursor")
	reads, ctx := errgroup.WithContext(c.ctx())
	reads.Go(func() (err error) { page.Survey, err = s.Deliveries.Survey(ctx); return err })
	reads.Go(func() (err error) {
		page.Page, err = s.Deliveries.List(ctx, filter, cursor, ledger.DefaultLimit)
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	return c.render(deliveries.StuckPage(page))
}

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
