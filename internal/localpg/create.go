package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ledgerSettings go into a new cluster's postgresql.conf, where an operator can change them. Durability is left at
// PostgreSQL's defaults: fsync, synchronous_commit and full_page_writes are on.
var ledgerSettings = []string{
	"max_connections = 200",
	"include_if_exists = '" + buffersFile + "'",
	"work_mem = 16MB",
	"maintenance_work_mem = 128MB",
	// Event keys are hashes, so inserts touch index pages at random, and each checkpoint makes every one of those
	// pages go to the log whole again. Rare checkpoints keep that cost down.
	"checkpoint_timeout = 15min",
	"max_wal_size = 4GB",
	// A commit that has to make a new segment of the log waits while it is filled with zeros, so old ones are kept.
	"min_wal_size = 1GB",
	"random_page_cost = 1.1",
	// Compiling takes longer than any of the ledger's queries.
	"jit = off",
	// The table of unfinished deliveries turns over many times a minute.
	"autovacuum_naptime = 10s",
	// Without this, evicted pages pile up in the kernel, and commits wait while it writes them all at once.
	"backend_flush_after = 1MB",
	// The detail of an error can quote a row, and rows hold bodies.
	"log_error_verbosity = terse",
	"log_checkpoints = off",
}

// create runs initdb beside the data directory and renames the result, so that an interrupted first start leaves no
// half-made database. folder is the locked cluster folder.
func (c *Cluster) create(ctx context.Context, folder *os.File) error {
	const draft = "data.new"
	draftDir := filepath.Join(c.clusterDir(), draft)
	if err := os.RemoveAll(draftDir); err != nil {
		return err
	}
	args := []string{
		"--pgdata", c.serverPath(draft), "--username", Superuser, "--encoding", "UTF8", "--locale", "C",
		"--auth-local", "trust", "--auth-host", "scram-sha-256", "--data-checksums",
	}
	if c.options.Disposable {
		args = append(args, "--no-sync")
	}
	initdb := c.account.command(ctx, filepath.Join(c.programs, "initdb"), args...)
	initdb.ExtraFiles = []*os.File{folder}
	if out, err := initdb.CombinedOutput(); err != nil {
		hint := ""
		if c.account.isOther() && c.serverPath(draft) == draftDir {
			hint = "\nAs root, choose a data folder that an unprivileged user can reach, or run as an ordinary user"
		}
		return fmt.Errorf("initdb in %s: %w\n%s%s", c.clusterDir(), err, lastLines(out), hint)
	}
	settings := strings.Join(slices.Concat(ledgerSettings, c.options.Settings), "\n") + "\n"
	if err := appendDurably(filepath.Join(draftDir, "postgresql.conf"), settings); err != nil {
		return err
	}
	// Rename refuses to replace a folder, even an empty one.
	if err := os.Remove(c.dataDir()); err != nil && !os.IsNotExist(err) {
		return err
	}
	if err := os.Rename(draftDir, c.dataDir()); err != nil {
		return err
	}
	return folder.Sync()
}

func appendDurably(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

func lastLines(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-6):], "\n")
}
