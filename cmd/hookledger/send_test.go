package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/senders"
)

func TestSendSignsAsEachProviderWould(t *testing.T) {
	t.Parallel()
	names := []string{"stripe", "github", "shopify", "paddle", "slack", "standard", "hmac"}
	settings := "[server]\nbase_url = 'https://example.com/hooks'\n"
	for _, name := range names {
		settings += fmt.Sprintf("[sources.%s]\nprovider = %[1]q\nsecrets = [%q]\n", name, apptest.Secret)
		if name == "hmac" {
			settings += "signature = { header = 'X-Signature' }\nevent_id = 'body:order.id'\nevent_type = 'header:X-Event'\n"
		}
	}
	program := apptest.Start(t, settings)
	origin := strings.TrimSuffix(program.URL(), "/hooks")
	stored := func(source, id string) string {
		const where = " FROM hookledger.events WHERE source = $1 AND event_id = $2"
		body, _ := program.Ledger.Body(t.Context(), apptest.Query[int64](program, "SELECT coalesce(max(id), 0)"+where, source, id), nil)
		return apptest.Query[string](program, "SELECT coalesce(max(type) || ' ', '')"+where, source, id) + string(body.Bytes)
	}

	for _, name := range names {
		status, output := runWithSettings(t, settings, "", "send", name, "--url", origin, "--id", "first", "--type", "issues.edited")
		if status != 0 || !strings.HasPrefix(output, "200 OK") || !strings.HasPrefix(stored(name, "first"), "issues.edited {") {
			t.Errorf("a sample for %s ended with %d, and stored %q: %s", name, status, stored(name, "first"), output)
		}
	}

	const event = "{ \"id\": \"evt_1\", \"type\": \"a.b\", \"z\": 1.50 }\r\n"
	for _, c := range []struct {
		args, stdin, says string
		status            int
	}{
		{"stripe", event, `"accepted"`, 0},
		{"stripe - --url " + program.URL() + "/webhooks/stripe", event, `"duplicate"`, 0},
		{"github --type push -H X-GitHub-Delivery:d1", "payload=%7B%7D", `"accepted"`, 0},
		{"github", "{}", "give --type", 1},
		{"stripe --id evt_2", event, `reads this event's id as "evt_1"`, 1},
		{"stripe --type c.d", event, `reads this event's type as "a.b"`, 1},
		{"stripe --url " + program.URL() + "/webhooks/paddle", event, "401", 1},
		{"stripe", "{\n\"id\": \"evt_3\",\n}", "not valid JSON: line 3", 1},
		{"github --type push", "```json\n{}\n```", "not valid JSON: line 1", 1},
		{"github --type push", "\xff\xfe{\x00}\x00", "UTF-16", 1},
		{"stripe", `{"type":"a.b"}`, "(body:id) is missing", 1},
		{"stripe --force", `{"type":"a.b"}`, `"accepted"`, 0},
		{"stripe", "\ufeff" + event, `"duplicate"`, 0},
		{"shopify --type orders/paid", "<order/>", `"accepted"`, 0},
		{"stripe -", "", "empty", 1},
		{"stripe absent.json", "", "absent.json", 1},
		{"stripe -H broken", "", "Name: value", 1},
		{"strype", "", `did you mean "stripe"`, 1},
	} {
		status, output := runWithSettings(t, settings, c.stdin, append([]string{"send", "--url", origin}, strings.Fields(c.args)...)...)
		if status != c.status || !strings.Contains(output, c.says) {
			t.Errorf("send %s ended with %d, want %d and %q:\n%s", c.args, status, c.status, c.says, output)
		}
	}
	if got := stored("stripe", "evt_1") + stored("github", "d1"); got != "a.b "+event+"push payload=%7B%7D" {
		t.Errorf("stored %q", got)
	}
}

func TestSendsSampleOfEveryRecipeIsAcknowledged(t *testing.T) {
	t.Parallel()
	tables := map[string]string{}
	for _, p := range senders.Shared() {
		tables[p.Name] = fmt.Sprintf("[sources.%s]\n%s", p.Name, senders.Table(p, senders.Secret(p, 1)))
	}
	program := apptest.Start(t, strings.Join(slices.Collect(maps.Values(tables)), ""))
	for name, table := range tables {
		if status, output := runWithSettings(t, table, "", "send", name, "--url", program.URL()); status != 0 {
			t.Errorf("send %s: %s", name, output)
		}
	}
	if stored := apptest.Query[int](program, "SELECT count(DISTINCT source) FROM hookledger.events WHERE unreadable = ''"); stored != len(tables) {
		t.Errorf("%d of %d sources have an event", stored, len(tables))
	}
	public := "[sources.a]\nprovider = 'discord'\nsecrets = '" + strings.Repeat("1a", 32) + "'"
	for _, args := range [][]string{{"check"}, {"send", "a", "--url", program.URL()}} {
		if _, output := runWithSettings(t, public, "", args...); !strings.Contains(output, "only the sender has the private key") {
			t.Errorf("%s: %s", args[0], output)
		}
	}
}
