package delivery

import (
	"fmt"

	"github.com/hookledger/hookledger/internal/fault"
)

// Ref names a delivery as it stands now, for a form to send back. It stops matching when the delivery moves.
func (r Row) Ref() string { return fmt.Sprintf("%d_%d_%d", r.EventID, r.ID, r.Token) }

// ParseRef reads what Ref wrote.
func ParseRef(ref string) (Row, error) {
	var row Row
	if _, err := fmt.Sscanf(ref, "%d_%d_%d", &row.EventID, &row.ID, &row.Token); err != nil || row.Ref() != ref {
		return Row{}, fault.Invalid("%.60q does not name a delivery as a page showed it", ref)
	}
	return row, nil
}
