package demo

import (
	"fmt"
	"time"
)

const (
	githubHookID = "4001"
	githubHook   = "repos/example/shop/hooks/" + githubHookID
)

func (w *world) githubEvent(event string, at time.Time, fields string) message {
	m := newMessage(code, w.uuid(), at, `{`+fields+`,"repository":{"id":5150,"full_name":"example/shop"},"sender":{"login":"example-dev"}}`)
	m.header.Set("User-Agent", "GitHub-Hookshot/demo")
	m.header.Set("X-GitHub-Delivery", m.id)
	m.header.Set("X-GitHub-Event", event)
	m.header.Set("X-GitHub-Hook-ID", githubHookID)
	return m
}

// develop pushes a branch, and often opens a pull request that is merged later.
func (w *world) develop(at time.Time) []message {
	title := oneOf(w, "Round tax for each line", "Show delivery dates", "Speed up the basket", "Mend the gift card form")
	story := []message{w.githubEvent("push", at, fmt.Sprintf(`"ref":"refs/heads/main","after":%q,"head_commit":{"message":%q,"timestamp":%q}`,
		w.letters(lowerCase[:16], 40), title, stamp(at)))}
	number := w.next()
	pull := func(action, state string, at time.Time) message {
		return w.githubEvent("pull_request", at, fmt.Sprintf(`"action":%q,"number":%d,
			"pull_request":{"id":%d,"title":%q,"state":%q,"merged":%t,"updated_at":%q}`,
			action, number, 2_100_000_000+number, title, state, state == "closed", stamp(at)))
	}
	if w.chance(50) {
		story = append(story, pull("opened", "open", at.Add(3*time.Second)), pull("closed", "closed", at.Add(time.Hour+w.within(5*time.Hour))))
	}
	return story
}
