package staff

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fault"
)

// Role says what a user or a token may do. Each includes the one before it.
type Role string

// The roles, least first.
const (
	Support  Role = "support"
	Operator Role = "operator"
	Admin    Role = "admin"
)

// Roles lists every role, least first.
func Roles() []Role { return []Role{Support, Operator, Admin} }

// ParseRole reads a role's name.
func ParseRole(name string) (Role, error) {
	role := Role(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(Roles(), role) {
		return "", fault.Invalid("%q is not a role: use support, operator or admin", name)
	}
	return role, nil
}

// Allows reports whether r includes least. It is false when either is no role, so that a forgotten one opens nothing.
func (r Role) Allows(least Role) bool {
	needed := slices.Index(Roles(), least)
	return needed >= 0 && slices.Index(Roles(), r) >= needed
}
