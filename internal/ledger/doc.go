// Package ledger owns the record of what was received: it claims each event once, keeps a receipt of every copy,
// compares copies, starts the deliveries that an event's routes call for, and finds events again.
//
// It never changes a delivery once that is queued, and it knows nothing of HTTP servers or of signatures.
package ledger
