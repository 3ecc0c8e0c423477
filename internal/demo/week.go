package demo

import (
	"math"
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// OutageLength is how long no Hookledger process was running.
	OutageLength = 40 * time.Minute
	// outageAge is how long before the demo's start the outage ended.
	outageAge = 80 * time.Minute

	// A week must load in seconds, so most of it is quiet. A sale in the last hours
	// brings it up to a pace at which the live pages have something to show.
	quietStoriesPerHour = 9
	saleStoriesPerHour  = 60
	saleBuildUp         = 7 * time.Hour
)

// outage is the stretch in which webhooks were not received.
type outage struct{ from, to time.Time }

func outageBefore(start time.Time) outage {
	to := start.Add(-outageAge).Truncate(time.Minute)
	return outage{from: to.Add(-OutageLength), to: to}
}

func (o outage) covers(t time.Time) bool { return !t.Before(o.from) && t.Before(o.to) }

// story is one ordinary thing that happens to the business, with a duplicate now and then.
func (w *world) story(at time.Time) []message {
	story := oneOf(w, w.purchase, w.purchase, w.purchase, w.purchase, w.purchase, w.subscribe, w.shop, w.shop, w.license, w.develop)(at)
	if m := oneOf(w, story...); m.source != code && w.chance(6) { // GitHub never sends twice by itself
		story = append(story, m.again(time.Second+w.within(3*time.Second)))
	}
	return story
}

// storiesPerHour peaks each afternoon, dips at the weekend and rises with the sale.
func storiesPerHour(at, start time.Time) float64 {
	hour := float64(at.Hour()) + float64(at.Minute())/60
	rate := quietStoriesPerHour * (1 + 0.8*math.Cos((hour-15)/24*2*math.Pi))
	if at.Weekday() == time.Saturday || at.Weekday() == time.Sunday {
		rate *= 0.7
	}
	sale := max(0, min(1, 1.4*(1-float64(start.Sub(at))/float64(saleBuildUp))))
	return rate + saleStoriesPerHour*sale*sale
}

// week returns the ordinary messages of the seven days before start.
func (w *world) week(start time.Time) []message {
	const step = 10 * time.Second
	var messages []message
	for at := start.Add(-7 * day); at.Before(start); at = at.Add(step) {
		if w.Float64() < storiesPerHour(at, start)*step.Hours() {
			messages = append(messages, w.story(at.Add(w.within(step)))...)
		}
	}
	return messages
}

// received returns the messages that got through, in order of arrival. Of those that met
// the outage, Shopify and Paddle have sent all again since, and Stripe and GitHub leave a hole.
func (w *world) received(messages []message, down outage) []message {
	var got []message
	for _, m := range messages {
		if down.covers(m.arrives) {
			if m.source == code || m.source == billing && w.chance(75) {
				continue
			}
			m.arrives = down.to.Add(w.within(25 * time.Minute))
		}
		got = append(got, m)
	}
	slices.SortStableFunc(got, byArrival)
	return got
}

func byArrival(a, b message) int { return a.arrives.Compare(b.arrives) }

// before drops what has yet to arrive at t.
func before(t time.Time, messages []message) []message {
	return slices.DeleteFunc(messages, func(m message) bool { return m.arrives.After(t) })
}
