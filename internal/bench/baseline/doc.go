// Package baseline holds the two receivers that Hookledger is measured against, each written as a careful team would.
// They share no code with Hookledger's own path, and the shipped binary does not import them.
package baseline

// Conns is the size of either baseline's pool.
const Conns = 32
