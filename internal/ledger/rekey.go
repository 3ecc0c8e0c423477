package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
)

// AdoptKeyRules records how the settings key each source's events. It refuses to change the rule of a source that has
// events, because each of them would look new when it came again, unless that source is named in rekey.
func (l *Ledger) AdoptKeyRules(ctx context.Context, settings *config.Settings, rekey []string) error {
	for _, name := range rekey {
		if settings.Sources[name] == nil {
			return fault.Invalid("--rekey %s: the settings have no such source", name)
		}
	}
	return pgx.BeginFunc(ctx, l.pool, func(tx pgx.Tx) error {
		var refusals []error
		for _, name := range slices.Sorted(maps.Keys(settings.Sources)) {
			wanted := settings.Sources[name].KeyRule
			stands, err := db.New(tx).AdoptKeyRule(ctx, db.AdoptKeyRuleParams{Name: name, KeyRule: wanted, Rekey: slices.Contains(rekey, name)})
			if err != nil {
				return fmt.Errorf("recording how source %s is keyed: %w", name, err)
			}
			if stands != wanted {
				refusals = append(refusals, fault.Conflict(
					"sources.%s: its events are keyed by [%s], and the settings now say [%s]. Every known event would look new and "+
						"be delivered again if it were resent. Change it back, or start serve with --rekey %[1]s", name, stands, wanted))
			}
		}
		return errors.Join(refusals...)
	})
}
