// Package localpg runs the private PostgreSQL that Hookledger uses when it is given no database URL. It finds the
// server programs, makes the cluster, and shares one running server between every process that opens the same data
// folder. It knows nothing of Hookledger's tables or settings.
//
// The folder "postgres" in the data folder holds:
//
//	start.lock   held while a process starts, joins or leaves the server
//	users.lock   held, shared, by each process that uses the server
//	server.log   the server's log
//	cluster/     owned by the account that runs the server, and locked by the server itself; holds the socket
//	cluster/data PostgreSQL's data directory
//
// The kernel releases these locks when their holder dies, so no crash leaves one behind.
package localpg
