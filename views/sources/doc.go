// Package sources draws each sender's address, mode and traffic, and the requests that were turned away.
// It is given whole settings, and must never draw a secret from them.
package sources
