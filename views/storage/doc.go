// Package storage draws the storage page: the ledger's size and growth, and what pruning removes and spares. It
// renders what it is given and measures nothing.
package storage
