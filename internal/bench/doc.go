// Package bench measures a receiver from outside: a load generator, a sink for what it delivers, and a throwaway
// PostgreSQL with durable commits, all on loopback. The receiver runs as a process of its own.
//
// It must not import baseline, which would put a job queue that Hookledger does not use into the shipped binary.
package bench
