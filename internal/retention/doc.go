// Package retention owns what leaves the database: it prunes old bodies, headers and replies, moves bodies to the
// archive first when there is one, keeps the monthly partitions made ahead, and measures storage. It never deletes an
// event, a receipt or an attempt, and it knows nothing of providers, pages or how an archived body is read back.
package retention
