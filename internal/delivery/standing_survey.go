package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
)

const (
	// Counting standingFrom deliveries takes longer than a page should. So they are counted in the background, and pages
	// say how old that count is.
	standingFrom  = 50_000
	standingEvery = 5 * time.Second
	standingFor   = 10 * time.Second
)

// A standingSurvey is the latest count of a very large backlog. afterEntry is the audit log's end when it began.
type standingSurvey struct {
	Survey
	began      time.Time
	afterEntry int64
}

// Surveying is the loop that keeps the count of a very large backlog ready.
func (d *Actions) Surveying() loop.Loop {
	return loop.Loop{Name: "counting a large backlog", Every: standingEvery, Round: func(ctx context.Context) error {
		large, err := db.New(d.pool).QueueHasAtLeast(ctx, standingFrom)
		if large {
			_, err = d.takeSurvey(ctx)
		} else {
			d.standing.Store(nil)
		}
		return err
	}}
}

// readySurvey returns nil unless a count is ready that nobody's action has outdated.
func (d *Actions) readySurvey(ctx context.Context) (Survey, error) {
	standing := d.standing.Load()
	if standing == nil || standing.Count() < standingFrom || time.Since(standing.began) > standingFor {
		return nil, nil
	}
	acted, err := db.New(d.pool).DeliveriesWereActedOn(ctx, standing.afterEntry)
	if err != nil {
		return nil, fmt.Errorf("counting unfinished deliveries: %w", err)
	} else if acted {
		return nil, nil
	}
	return standing.Survey, nil
}

// CountedAt is when a very large backlog was counted, which may be some seconds ago. It is zero for any other.
func (s Survey) CountedAt() time.Time {
	if s.Count() < standingFrom {
		return time.Time{}
	}
	return s[0].Now
}
