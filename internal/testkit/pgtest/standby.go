package pgtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/localpg"
)

// Standby starts a streaming copy of the cluster, and makes the cluster's commits wait for it. It restarts the cluster.
func (c *Cluster) Standby() *Cluster {
	c.tb.Helper()
	standby := &Cluster{tb: c.tb, port: FreePort(c.tb)}
	c.run("ALTER ROLE " + owner + " REPLICATION")
	c.Stop()
	c.must("copy", func(ctx context.Context) (err error) {
		if standby.server, err = newServer(ctx, localpg.Options{Port: standby.port}); err != nil {
			return err
		}
		c.tb.Cleanup(func() { c.must("remove", func(context.Context) error { return standby.server.remove() }) })
		standby.server.password = c.server.password
		// cp keeps the files' owner, who is another user when the tests run as root.
		copying := exec.CommandContext(ctx, "cp", "-Rp", c.server.dataDir(), standby.server.dataDir())
		if out, err := copying.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return os.WriteFile(filepath.Join(standby.server.dataDir(), "standby.signal"), nil, 0o644) //nolint:gosec // That user reads it.
	})
	c.Start()
	standby.Start()
	standby.Set("primary_conninfo", c.URL())
	c.Set("synchronous_standby_names", "*")
	superuser := Connect(c.tb, c.SuperuserURL())
	defer superuser.Close()
	Eventually(c.tb, "the standby is synchronous", func() (is bool) {
		const ask = "SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming')"
		return superuser.QueryRow(c.tb.Context(), ask).Scan(&is) == nil && is
	})
	return standby
}

// Promote makes a standby the primary, and waits until it takes writes.
func (c *Cluster) Promote() { c.tb.Helper(); c.run("SELECT pg_promote()") }

// Set changes one of the server's settings while it runs.
func (c *Cluster) Set(name, value string) {
	c.tb.Helper()
	c.run(fmt.Sprintf("ALTER SYSTEM SET %s = '%s'", name, value))
	c.run("SELECT pg_reload_conf()")
}

func (c *Cluster) run(statement string) {
	c.tb.Helper()
	c.must("configure", func(ctx context.Context) error { return c.server.exec(ctx, statement) })
}
