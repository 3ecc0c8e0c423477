package providerapi_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"
	"github.com/stripe/stripe-go/v85"

	"github.com/hookledger/hookledger/internal/demo/providerapi"
)

func stripeClient(t *testing.T, api *providerapi.Stripe, key string) *stripe.Client {
	t.Helper()
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	return stripe.NewClient(key, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL: new(server.URL), MaxNetworkRetries: new(int64(0)), EnableTelemetry: new(false),
		LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	})))
}

func TestStripesOwnClientListsTheSimulatedAPI(t *testing.T) {
	t.Parallel()
	api, start := providerapi.NewStripe("sk_test_1"), time.Now().Unix()-1000
	var oldestFirst []string
	for n := range 25 {
		kind := []string{"charge.succeeded", "invoice.paid"}[n%2]
		api.Add(fmt.Appendf(nil, `{"id":"evt_%02d","object":"event","type":%q,"created":%d}`, n, kind, start+int64(n/2)))
		oldestFirst = append(oldestFirst, fmt.Sprintf("evt_%02d", n))
	}
	api.Add(fmt.Appendf(nil, `{"id":"evt_connected","account":"acct_1","type":"payout.paid","created":%d}`, start),
		fmt.Appendf(nil, `{"id":"evt_expired","type":"invoice.paid","created":%d}`, start-31*24*3600))
	newestFirst := slices.Clone(oldestFirst)
	slices.Reverse(newestFirst)
	window := &stripe.RangeQueryParams{GreaterThanOrEqual: start + 1, LesserThan: start + 3}

	client := stripeClient(t, api, "sk_test_1")
	for name, c := range map[string]struct {
		params stripe.EventListParams
		want   []string
	}{
		"newest first over three pages": {stripe.EventListParams{}, newestFirst},
		"forwards from a cursor":        {stripe.EventListParams{ListParams: stripe.ListParams{EndingBefore: new("evt_02")}}, oldestFirst[3:]},
		"a window":                      {stripe.EventListParams{CreatedRange: window}, []string{"evt_05", "evt_04", "evt_03", "evt_02"}},
		"a wildcard":                    {stripe.EventListParams{CreatedRange: window, Type: new("invoice.*")}, []string{"evt_05", "evt_03"}},
		"exact types":                   {stripe.EventListParams{CreatedRange: window, Types: []*string{new("charge.succeeded")}}, []string{"evt_04", "evt_02"}},
		"a connected account":           {stripe.EventListParams{ListParams: stripe.ListParams{StripeAccount: new("acct_1")}}, []string{"evt_connected"}},
	} {
		var got []string
		for event, err := range client.V1Events.List(t.Context(), &c.params).All(t.Context()) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			got = append(got, event.ID)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestStripesOwnClientUnderstandsTheSimulatedErrors(t *testing.T) {
	t.Parallel()
	api := providerapi.NewStripe("sk_test_1")
	api.SetFaults(func(int) providerapi.Fault { return providerapi.RateLimited })
	for key, status := range map[string]int{"sk_test_1": 429, "sk_test_wrong": 401} {
		err := stripeClient(t, api, key).V1Events.List(t.Context(), &stripe.EventListParams{}).Err()
		if got, ok := errors.AsType[*stripe.Error](err); !ok || got.HTTPStatusCode != status || got.Msg == "" {
			t.Errorf("with %s: got %v, want a Stripe error with status %d", key, err, status)
		}
	}
}

func githubClient(t *testing.T, api *providerapi.GitHub) *github.Client {
	t.Helper()
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	client, err := github.NewClient(github.WithAuthToken("ghp_1"), github.WithURLs(new(server.URL+"/"), new(server.URL+"/")))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestGoGitHubListsTheSimulatedAPI(t *testing.T) {
	t.Parallel()
	api := providerapi.NewGitHub("ghp_1", "repos/acme/shop/hooks/4001")
	var want []string
	for n := range 70 {
		want = append(want, fmt.Sprint("guid-", n))
		api.Add(providerapi.GitHubDelivery{
			GUID: want[n], Event: "issues", At: time.Now().Add(-time.Duration(n) * time.Minute),
			Payload: fmt.Appendf(nil, `{"action":"opened","issue":{"number":%d}}`, n),
		})
	}
	api.Add(providerapi.GitHubDelivery{GUID: "expired", Event: "push", At: time.Now().Add(-73 * time.Hour)})
	client := githubClient(t, api)

	var got []string
	var last *github.HookDelivery
	for delivery, err := range client.Repositories.ListHookDeliveriesIter(t.Context(), "acme", "shop", 4001, nil) {
		if err != nil {
			t.Fatal(err)
		}
		got, last = append(got, delivery.GetGUID()), delivery
	}
	if !slices.Equal(got, want) || api.Calls() != 3 {
		t.Fatalf("listed %v in %d calls, want %v in 3", got, api.Calls(), want)
	}
	if len(fmt.Sprint(last.GetID())) != 19 || last.Request != nil || last.GetAction() != "opened" {
		t.Errorf("a listed delivery should have a 19-digit id, an action and no request: %v", last)
	}
	detail, _, err := client.Repositories.GetHookDelivery(t.Context(), "acme", "shop", 4001, last.GetID())
	if err != nil {
		t.Fatal(err)
	}
	payload, err := detail.ParseRequestPayload()
	if event, ok := payload.(*github.IssuesEvent); !ok || event.GetIssue().GetNumber() != 69 {
		t.Errorf("the payload is %v (%v), want issue 69", payload, err)
	}
}

func TestGoGitHubRecognisesBothSimulatedRateLimits(t *testing.T) {
	t.Parallel()
	list := func(fault providerapi.Fault) error {
		api := providerapi.NewGitHub("ghp_1", "orgs/acme/hooks/7")
		api.SetFaults(func(int) providerapi.Fault { return fault })
		_, _, err := githubClient(t, api).Organizations.ListHookDeliveries(t.Context(), "acme", 7, nil)
		return err
	}
	if err := list(providerapi.None); err != nil {
		t.Errorf("an organisation's hook: %v", err)
	}
	if err := list(providerapi.RateLimited); !errors.As(err, new(*github.RateLimitError)) {
		t.Errorf("got %v, want the primary limit", err)
	}
	err := list(providerapi.SecondaryLimit)
	if limit, ok := errors.AsType[*github.AbuseRateLimitError](err); !ok || limit.GetRetryAfter() != time.Second {
		t.Errorf("got %v, want the secondary limit with a wait of 1 s", err)
	}
}
