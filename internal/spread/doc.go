// Package spread distributes the ledger's bulk tables over the workers of a Citus cluster. The rest of the program runs
// the same queries before and after. sqlc does not know Citus, so the statements here are plain text.
package spread
