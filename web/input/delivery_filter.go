package input

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
)

// DeliveryFilter reads the parameters that pick unfinished deliveries. status may be given more than once.
func DeliveryFilter(query url.Values) (delivery.Filter, error) {
	if err := checkValues(query); err != nil {
		return delivery.Filter{}, err
	}
	text := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	filter := delivery.Filter{
		Source: text("source"), Route: text("route"), Destination: text("destination"), Worker: text("worker"),
		Reason: delivery.Reason(text("reason")), Cause: query.Get("cause"),
	}
	if filter.Reason != "" && filter.Reason.Title() == "" {
		return filter, fault.Invalid("%.40q is not a reason for which a delivery waits", filter.Reason)
	}
	for _, word := range query["status"] {
		status := ledger.Status(word)
		if status == ledger.Settled || !slices.Contains(ledger.Statuses(), status) {
			return filter, fault.Invalid("status %.40q is not one of pending, processing, failed and dead", word)
		}
		filter.Statuses = append(filter.Statuses, status)
	}
	var err error
	if replay := text("replay"); replay != "" {
		if filter.ReplayID, err = strconv.ParseInt(replay, 10, 64); err != nil || filter.ReplayID <= 0 {
			return filter, fault.Invalid("replay must be a replay's id, not %.40q", replay)
		}
	}
	filter.StuckOnly, err = flag("stuck", text("stuck"))
	return filter, err
}

// SurveyFilter is DeliveryFilter for groups by reason, which know no cause and no replay.
func SurveyFilter(query url.Values) (delivery.Filter, error) {
	filter, err := DeliveryFilter(query)
	if err == nil && (filter.Cause != "" || filter.ReplayID != 0) {
		err = fault.Invalid("only failures can be narrowed by cause or replay")
	}
	return filter, err
}

// FailureFilter is DeliveryFilter for groups by cause. It keeps failed and dead deliveries alone.
func FailureFilter(query url.Values) (delivery.Filter, error) {
	filter, err := DeliveryFilter(query)
	if len(filter.Statuses) == 0 {
		filter.Statuses = []ledger.Status{ledger.Failed, ledger.Dead}
	}
	others := slices.Contains(filter.Statuses, ledger.Pending) || slices.Contains(filter.Statuses, ledger.Processing)
	if err == nil && (others || filter.Worker != "" || filter.Reason != "" || filter.StuckOnly) {
		err = fault.Invalid("failures can be narrowed by source, route, destination, cause, replay, and the status failed or dead")
	}
	return filter, err
}

// Selection reads what an action takes: rows as a listing named them, or all that a filter matches. It needs exactly
// one of the two, so that an action never takes everything by an oversight. filter is nil when none was given.
func Selection(refs []string, filter url.Values) (selection delivery.Selection, err error) {
	switch {
	case len(refs) == 0 && filter == nil:
		return selection, fault.Invalid("name some rows, or give a filter")
	case len(refs) > 0 && filter != nil:
		return selection, fault.Invalid("name rows or give a filter, but not both")
	case len(refs) > ledger.MaxLimit:
		return selection, fault.Invalid("name %d rows at most, or give a filter", ledger.MaxLimit)
	}
	for _, ref := range refs {
		row, err := delivery.ParseRef(ref)
		if err != nil {
			return selection, err
		}
		selection.Rows = append(selection.Rows, row)
	}
	selection.Filter, err = DeliveryFilter(filter)
	return selection, err
}

// Limit reads how many rows a page may hold.
func Limit(query url.Values) (int, error) {
	n, err := limit(strings.TrimSpace(query.Get("limit")))
	if n == 0 {
		n = ledger.DefaultLimit
	}
	return n, err
}
