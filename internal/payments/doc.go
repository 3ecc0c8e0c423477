// Package payments answers "was I charged twice?". It indexes events for search, keeps what each says about money,
// and folds those facts, when they are read, into a customer's payments, findings, disputes and evidence.
//
// It does not know a provider's payloads (package provider reads them), how events are delivered or replayed, or how
// anything is shown.
package payments
