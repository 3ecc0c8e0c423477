package localpg

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Stop ends every session, lets the server write its checkpoint, and waits until it has gone.
func (c *Cluster) Stop(ctx context.Context) error { return c.stop(ctx, syscall.SIGINT) }

// Crash ends the server with no checkpoint, as pg_ctl's immediate mode does. The next start recovers from the log.
func (c *Cluster) Crash(ctx context.Context) error { return c.stop(ctx, syscall.SIGQUIT) }

func (c *Cluster) stop(ctx context.Context, signal syscall.Signal) error {
	signalled := false
	err := poll(ctx, func() (bool, error) {
		if running, err := c.running(); !running {
			return true, err
		}
		if pid := c.serverPID(); pid != 0 && !signalled {
			signalled = syscall.Kill(pid, signal) == nil
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("stop PostgreSQL in %s: %w", c.dir, err)
	}
	return nil
}

func (c *Cluster) running() (bool, error) {
	folder, err := c.lockIfStopped()
	if folder != nil {
		unlock(folder)
	}
	return folder == nil && err == nil, err
}

// serverPID is 0 when the server has not written its id yet, or the id is visibly another process's, as it would be
// from a second container on the same volume.
func (c *Cluster) serverPID() int {
	text, _ := os.ReadFile(c.PIDFile())
	first, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(first)
	if err != nil || pid <= 1 {
		return 0
	}
	data, dataErr := os.Stat(c.dataDir())
	working, workingErr := os.Stat(fmt.Sprintf("/proc/%d/cwd", pid))
	if dataErr == nil && workingErr == nil && !os.SameFile(data, working) {
		return 0
	}
	return pid
}
