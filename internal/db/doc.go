// Package db owns connections, migrating, and the query code that sqlc generates from queries/.
// It knows nothing of what the rows mean.
package db
