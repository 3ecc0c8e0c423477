package db

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// SQLSTATE codes and classes that callers act on.
const (
	deadlockDetected     = "40P01"
	serializationFailure = "40001"
	uniqueViolation      = "23505"
	readOnlyTransaction  = "25006"
	queryCancelled       = "57014"

	classConnection   = "08"
	classData         = "22"
	classIntegrity    = "23"
	classResources    = "53"
	classLimit        = "54"
	classIntervention = "57"
	classSystem       = "58"
	classRaised       = "P0"
)

func hasState(err error, prefixes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	for _, prefix := range prefixes {
		if strings.HasPrefix(refusal.Code, prefix) {
			return true
		}
	}
	return false
}

// IsDeadlock reports whether the transaction lost a race, was rolled back, and can simply run again.
func IsDeadlock(err error) bool { return hasState(err, deadlockDetected, serializationFailure) }

// IsUniqueViolation reports whether a unique index refused a row.
func IsUniqueViolation(err error) bool { return hasState(err, uniqueViolation) }

// IsDataError reports whether the server refused a value, so that the same statement can succeed with other rows.
func IsDataError(err error) bool { return hasState(err, classData, classIntegrity, classLimit) }

// IsCancelled reports whether the statement reached its time limit, or was cancelled.
func IsCancelled(err error) bool { return hasState(err, queryCancelled) }

// IsRaised reports whether PL/pgSQL, such as a trigger, raised the error.
func IsRaised(err error) bool { return hasState(err, classRaised) }

// IsRefusedConnection reports whether a server that is up turned a new connection away, as it does at a connection limit
// or for a password that has changed.
func IsRefusedConnection(err error) bool {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return connecting && hasState(err, "") && !hasState(err, classIntervention)
}

// IsAway reports whether the database could not be reached, did not answer in time, is full or takes no writes.
func IsAway(err error) bool {
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, cutOff := errors.AsType[net.Error](err)
	return unreachable || cutOff ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, pgconn.ErrConnClosed) ||
		hasState(err, classConnection, classResources, classIntervention, classSystem, readOnlyTransaction)
}
