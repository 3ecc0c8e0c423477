// Package receiver answers POST /webhooks/{source}: it reads a body within the limits, verifies it, and has the ledger
// claim it. It knows nothing of staff, and shares no middleware or connection with the console.
package receiver
