package delivery

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// Counting fewer deliveries than sharedFrom is cheap, so those are always counted afresh.
	sharedFrom = 5000
	// A survey is shared for restFactor times as long as it took, up to longestShare.
	restFactor   = 20
	longestShare = 5 * time.Second
)

type pollKey struct{}

// ForPoll marks a request as an open page refreshing itself. With a large backlog, all such pages share one survey, which
// is at most five seconds old. A page that is being opened gets its own, unless a standingSurvey is ready.
func ForPoll(ctx context.Context) context.Context { return context.WithValue(ctx, pollKey{}, true) }

type sharedSurvey struct {
	latest atomic.Pointer[takenSurvey]
	taking singleflight.Group
}

type takenSurvey struct {
	Survey
	began, until time.Time
}

// get returns a survey that its caller must not change.
func (s *sharedSurvey) get(ctx context.Context, take func(context.Context) (Survey, error)) (Survey, error) {
	latest := s.latest.Load()
	switch {
	case ctx.Value(pollKey{}) == nil || latest == nil || latest.Count() < sharedFrom:
		return s.refresh(ctx, take)
	case time.Now().Before(latest.until):
		return latest.Survey, nil
	}
	taken := s.taking.DoChan("", func() (any, error) {
		// The others wait for it, so it outlives the viewer who asked first.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		defer cancel()
		return s.refresh(ctx, take)
	})
	select {
	case result := <-taken:
		return result.Val.(Survey), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *sharedSurvey) refresh(ctx context.Context, take func(context.Context) (Survey, error)) (Survey, error) {
	began := time.Now()
	survey, err := take(ctx)
	if latest := s.latest.Load(); err == nil && (latest == nil || latest.began.Before(began)) {
		s.latest.Store(&takenSurvey{Survey: survey, began: began, until: began.Add(min(restFactor*time.Since(began), longestShare))})
	}
	return survey, err
}
