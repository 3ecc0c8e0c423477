package delivery_test

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
)

func TestAVeryLargeBacklogIsCountedAheadButNeverFromBeforeAnAction(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{})
	hold := func(count int) {
		p.Exec(`INSERT INTO hookledger.queue (event_id, version, phase, versioned, source, route, destination, due_at)
			SELECT n, 0, 1, false, 'in', 'main', 'app', now() + interval '1 hour' FROM generate_series(1, $1) n`, count)
	}
	desk := delivery.New(p.Pool, p.Settings, p.Ledger) // As another process's, whose loop does not run.
	survey := func() delivery.Survey {
		survey, err := desk.Survey(t.Context())
		must(t, err)
		return survey
	}
	hold(50_000)
	must(t, desk.Surveying().Round(t.Context()))
	hold(1)
	backlogs, err := desk.Backlogs(t.Context())
	if ready := survey(); ready.Count() != 50_000 || ready.CountedAt().IsZero() || backlogs.ByDestination["app"].Pending != 50_000 {
		t.Errorf("the count that was ready was not used: %+v, %+v, %v", ready, backlogs, err)
	}
	must(t, p.Deliveries.Pause(t.Context(), "app", operator, ""))
	if after := survey(); after.Where(delivery.Filter{Reason: delivery.Paused}).Count() != 50_001 {
		t.Errorf("after a pause: %+v", after)
	}
	if page := string(p.Visitor(staff.Admin).Get("/stuck").Body); !strings.Contains(page, "Its figures are from") {
		t.Errorf("the page does not say how old its figures are: %s", page)
	}
}
