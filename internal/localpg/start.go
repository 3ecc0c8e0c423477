package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// socketDir is relative to the data directory, which keeps it short however deep the data folder is.
	socketDir = ".."
	// largestLog is the size at which a start sets the server's log aside.
	largestLog = 16 << 20
)

// Start makes the cluster if it is new, starts the server unless it is running, and waits until it takes
// connections. After a crash that lasts as long as recovery does, so only ctx bounds it.
func (c *Cluster) Start(ctx context.Context) error {
	launched := false
	var refusal error
	err := poll(ctx, func() (bool, error) {
		folder, err := c.lockIfStopped()
		if err != nil {
			return false, err
		}
		if folder != nil {
			// Closing without unlocking leaves the lock with the server, which inherited it.
			defer folder.Close()
			if launched {
				output, _ := os.ReadFile(c.logFile())
				return false, fmt.Errorf("PostgreSQL stopped as it started; %s ends:\n%s", c.logFile(), lastLines(output))
			}
			launched = true
			return false, c.launch(ctx, folder)
		}
		var ready bool
		ready, refusal = c.ready(ctx)
		if _, answered := errors.AsType[*pgconn.PgError](refusal); answered && !passing(refusal) {
			return false, refusal
		}
		return ready, nil
	})
	if err != nil && ctx.Err() != nil && refusal != nil {
		return fmt.Errorf("%w while waiting for PostgreSQL: %w", err, refusal)
	}
	return err
}

// lockIfStopped returns the cluster folder, locked, or nil while any of the server's processes lives. Unlike a
// process id, the lock cannot be mistaken after a reboot or in a new container.
func (c *Cluster) lockIfStopped() (*os.File, error) {
	folder, err := os.Open(c.clusterDir())
	if err != nil {
		return nil, err
	}
	if free, err := tryLock(folder, syscall.LOCK_EX); !free {
		_ = folder.Close()
		return nil, err
	}
	return folder, nil
}

func (c *Cluster) launch(ctx context.Context, folder *os.File) error {
	major, err := c.major()
	if err != nil {
		return err
	}
	if err := c.findPrograms(ctx, major); err != nil {
		return err
	}
	if major == 0 {
		c.log.Info("creating the private database", "folder", c.dir)
		if err := c.create(ctx, folder); err != nil {
			return err
		}
	}
	if err := c.sizeBuffers(); err != nil {
		return err
	}
	c.clearStaleFiles()
	if info, err := os.Stat(c.logFile()); err == nil && info.Size() > largestLog {
		_ = os.Rename(c.logFile(), c.logFile()+".old")
	}
	output, err := os.OpenFile(c.logFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer output.Close()

	listen := ""
	if c.options.Port != 0 {
		listen = "127.0.0.1"
	}
	server := c.account.command(context.WithoutCancel(ctx), filepath.Join(c.programs, "postgres"),
		"-D", c.serverPath("data"), "-k", socketDir, "-p", strconv.Itoa(c.port()),
		"-c", "listen_addresses="+listen, "-c", "unix_socket_permissions=0700")
	server.Stdout, server.Stderr, server.ExtraFiles = output, output, []*os.File{folder}
	if err := server.Start(); err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	go func() { _ = server.Wait() }()
	return nil
}

// clearStaleFiles removes the lock files of a server that this package started and that is known to be dead.
// PostgreSQL would refuse to start if their process id had since gone to another process, as is usual in a container.
// The files of a server that someone started by hand name another socket folder, and are left for PostgreSQL to judge.
func (c *Cluster) clearStaleFiles() {
	const socketDirLine = 4
	for _, path := range []string{c.PIDFile(), filepath.Join(c.clusterDir(), fmt.Sprintf(".s.PGSQL.%d.lock", c.port()))} {
		text, _ := os.ReadFile(path)
		if lines := strings.Split(string(text), "\n"); len(lines) > socketDirLine && lines[socketDirLine] == socketDir {
			_ = os.Remove(path)
		}
	}
}

func (c *Cluster) ready(ctx context.Context) (bool, error) {
	conn, err := pgconn.Connect(ctx, c.URL(Superuser, "postgres"))
	if err != nil {
		return false, err
	}
	_ = conn.Close(ctx)
	return true, nil
}

// passing is true of a server that is starting, recovering or stopping (SQLSTATE class 57).
func passing(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(refusal.Code, "57")
}
