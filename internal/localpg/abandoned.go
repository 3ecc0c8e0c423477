package localpg

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// abandonedPatience allows for an initdb that outlived its parent.
const abandonedPatience = 30 * time.Second

// RemoveAbandoned stops and deletes the throwaway databases that killed processes left behind: each data folder in
// parent whose name starts with prefix, that belongs to this user, and that was opened and is open no longer.
func RemoveAbandoned(ctx context.Context, parent, prefix string, log *slog.Logger) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || !isOwnFolder(entry) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		if err := removeIfAbandoned(ctx, dir, log); err != nil && !os.IsNotExist(err) {
			log.Warn("an abandoned database could not be removed", "folder", dir, "error", err)
		}
	}
}

// isOwnFolder is false of a link, since anybody can write to the temporary folder.
func isOwnFolder(entry os.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || !info.IsDir() {
		return false
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(owner.Uid) == os.Geteuid()
}

// removeIfAbandoned creates neither lock, so it passes over a folder whose process has yet to take them.
func removeIfAbandoned(ctx context.Context, dir string, log *slog.Logger) error {
	for _, name := range []string{startLock, usersLock} {
		lock, err := os.Open(filepath.Join(dir, serverFolder, name))
		if err != nil {
			return err
		}
		defer unlock(lock)
		if free, err := tryLock(lock, syscall.LOCK_EX); !free {
			return err
		}
	}
	cluster, err := NewCluster(filepath.Join(dir, serverFolder), Options{}, log)
	if err != nil {
		return err
	}
	defer cluster.Release()
	ctx, cancel := context.WithTimeout(ctx, abandonedPatience)
	defer cancel()
	if err := cluster.Crash(ctx); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
