// Package failure is the one place where an error becomes an HTTP status and a message that is safe to show.
// It does not know whether the answer will be a page or JSON.
package failure
