// Package support draws the support desk: search results, a customer, the disputes page and the evidence pack.
// It renders what package payments has worked out, and decides nothing about money itself.
package support
