// Package provider knows what each sender puts on the wire: how it signs, where
// an event's id, type, entity and version are, and which fields differ between
// honest copies.
//
// It is pure. It does no I/O, reads no clock and knows nothing of settings files,
// the database or HTTP servers. A new provider is one file and one line in kinds.go.
package provider
