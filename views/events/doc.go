// Package events draws the ledger and the page of one event.
package events
