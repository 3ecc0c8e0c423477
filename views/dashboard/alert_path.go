package dashboard

import (
	"github.com/hookledger/hookledger/internal/condition"
	"github.com/hookledger/hookledger/internal/gap"
	"github.com/hookledger/hookledger/views/replays"
	"github.com/hookledger/hookledger/views/ui"
)

// AlertPath is the page that deals with an alert.
func AlertPath(kind condition.Kind, about condition.About) string {
	switch {
	case about.GapID != 0:
		return replays.GapPath(about.GapID)
	case about.ReplayID != 0:
		return replays.Path(about.ReplayID)
	}
	switch kind {
	case condition.Dead:
		return ui.Query("/failures", "source", about.Source, "destination", about.Destination)
	case condition.Failing:
		return ui.Query("/failures", "destination", about.Destination)
	case condition.Conflict:
		return ui.Query("/conflicts", "source", about.Source)
	case condition.Breaker:
		return ui.Query("/gaps/latest", "kind", string(gap.Held), "subject", about.Destination)
	case condition.Stuck:
		return ui.Query("/stuck", "destination", about.Destination)
	case condition.Refused:
		return ui.Query("/gaps/latest", "kind", string(gap.Refused), "subject", about.Source)
	case condition.Silent, condition.APIVersion:
		return ui.Path("/sources", about.Source)
	case condition.DisputeDue:
		return ui.Query("/disputes", "kind", "dispute", "source", about.Source)
	case condition.CitusWorker:
		return "/storage"
	case condition.Reconcile:
		return "/replays"
	default:
		return "/"
	}
}
