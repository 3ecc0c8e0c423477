package replay

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxBatch = 500
	// Between these, a replay keeps about two seconds of work in the queue: enough to keep a fast application busy,
	// and little enough that pausing or cancelling soon takes effect on a slow one.
	minAhead = 32
	maxAhead = 2000

	speedWindow = 5 * time.Second
)

// pace decides how many events may be queued now.
type pace struct {
	limiter *rate.Limiter // Nil without a rate.
	// hurry lifts the bound on how far queueing may run ahead of delivery.
	hurry   bool
	samples []sample
}

type sample struct {
	at      time.Time
	handled int64
}

func newPace(perSecond float64, hurry bool) pace {
	p := pace{hurry: hurry}
	if perSecond > 0 {
		p.limiter = rate.NewLimiter(rate.Limit(perSecond), max(int(perSecond/4), 1))
	}
	return p
}

// allowance is how many more events may be queued, given those still open and the speed of late.
func (p *pace) allowance(open int64, speed float64) int32 {
	ahead := min(max(2*speed, minAhead), maxAhead)
	allowed := float64(maxBatch)
	if p.limiter != nil {
		ahead, allowed = min(math.Ceil(float64(p.limiter.Limit())), maxAhead), min(allowed, p.limiter.Tokens())
	}
	if !p.hurry {
		room := ahead - float64(open)
		if p.limiter == nil && room < ahead/4 {
			return 0 // A batch of a few costs nearly as much as a batch of many.
		}
		allowed = min(allowed, room)
	}
	return int32(max(allowed, 0))
}

func (p *pace) spend(events int) {
	if p.limiter != nil {
		p.limiter.ReserveN(time.Now(), events)
	}
}

// longestRest keeps a resting worker from sleeping through turns that the rate allows.
func (p *pace) longestRest() time.Duration {
	if p.limiter == nil {
		return longestRest
	}
	return max(time.Duration(float64(time.Second)*float64(p.limiter.Burst())/float64(p.limiter.Limit())/8), shortestRest)
}

// speed takes a reading of the events handled so far and gives the number a second over the last few seconds, or since
// the last change if that is longer ago, so that a slow replay does not seem to stop between events.
func (p *pace) speed(handled int64) float64 {
	now := time.Now()
	if last := len(p.samples) - 1; last < 0 || p.samples[last].handled != handled {
		p.samples = append(p.samples, sample{now, handled})
	} else if last == 0 {
		p.samples[0].at = now // Time spent listing is no part of the speed.
	}
	for len(p.samples) > 2 && now.Sub(p.samples[1].at) > speedWindow {
		p.samples = p.samples[1:]
	}
	first := p.samples[0]
	return float64(handled-first.handled) / max(now.Sub(first.at), 250*time.Millisecond).Seconds()
}
