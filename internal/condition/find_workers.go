package condition

import (
	"context"
	"strings"

	"github.com/hookledger/hookledger/internal/db"
)

func (s *Service) findSilentWorkers(ctx context.Context, _ Query) ([]Condition, error) {
	silent, err := db.New(s.Pool).SilentWorkers(ctx)
	if len(silent) == 0 {
		return nil, err
	}
	return []Condition{{
		Text:     "The coordinator gets no answer from " + strings.Join(silent, ", ") + ". Webhooks whose bodies belong there are answered 503.",
		AllClear: "Every Citus worker answers again.",
	}}, nil
}
