package pgtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"testing"

	"github.com/hookledger/hookledger/internal/localpg"
)

// Cluster is a server of one test's own, on loopback TCP and with fsync on, which the test may stop and crash.
type Cluster struct {
	tb     testing.TB
	server *server
	port   int
}

// Durable starts a Cluster with one migrated database. settings are further lines of postgresql.conf.
func Durable(tb testing.TB, settings ...string) *Cluster {
	tb.Helper()
	return startCluster(tb, true, settings)
}

func startCluster(tb testing.TB, spreadIt bool, settings []string) *Cluster {
	tb.Helper()
	c := &Cluster{tb: tb, port: FreePort(tb)}
	c.must("start", func(ctx context.Context) (err error) {
		c.server, err = startServer(ctx, localpg.Options{Port: c.port, Settings: append([]string{"shared_buffers = 64MB"}, settings...)})
		return err
	})
	tb.Cleanup(func() { c.must("remove", func(context.Context) error { return c.server.remove() }) })
	c.must("migrate", func(ctx context.Context) error { return c.server.makeLedger(ctx, owner, spreadIt) })
	return c
}

// URL reaches the database over TCP, with its owner's password.
func (c *Cluster) URL() string {
	return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", owner, c.server.password, c.Addr(), owner)
}

// SuperuserURL reaches the same database as the superuser, through the Unix socket.
func (c *Cluster) SuperuserURL() string { return c.server.cluster.URL(localpg.Superuser, owner) }

// Addr is the host and port, for a proxy to stand in front of.
func (c *Cluster) Addr() string { return fmt.Sprintf("127.0.0.1:%d", c.port) }

// Crash ends the server with no checkpoint, and waits until it has gone.
func (c *Cluster) Crash() { c.tb.Helper(); c.must("crash", c.server.cluster.Crash) }

// Stop shuts the server down cleanly, and waits until it has gone.
func (c *Cluster) Stop() { c.tb.Helper(); c.must("stop", c.server.cluster.Stop) }

// Start brings the server back at the same address, and waits until it takes connections.
func (c *Cluster) Start() { c.tb.Helper(); c.must("start", c.server.cluster.Start) }

func (c *Cluster) must(verb string, do func(context.Context) error) {
	c.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := do(ctx); err != nil {
		c.tb.Fatalf("%s PostgreSQL: %v", verb, err)
	}
}

// FreePort returns a loopback port for a server that cannot choose its own. It lies below the range that the kernel
// gives to clients and to listeners on port 0, so none of those takes it while the server is down.
func FreePort(tb testing.TB) int {
	tb.Helper()
	port, err := freePort(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return port
}

func freePort(ctx context.Context) (int, error) {
	for range 100 {
		port := 10000 + rand.IntN(20000) //nolint:gosec // A port is no secret.
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err == nil && listener.Close() == nil {
			return port, nil
		}
	}
	return 0, errors.New("found no free loopback port")
}
