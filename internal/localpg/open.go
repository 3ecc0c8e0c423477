package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// name is both the database and the unprivileged role that owns it.
	name = "hookledger"

	serverFolder = "postgres"
	startLock    = "start.lock"
	usersLock    = "users.lock"

	watchInterval = time.Second
	// stopTimeout allows for the last checkpoint of a busy server on a slow disk.
	stopTimeout = 2 * time.Minute
)

// Server is this process's share in the private database of one data folder.
type Server struct {
	cluster *Cluster
	share   *os.File
	close   func() error
}

// Open starts the private server in the data folder dir, or joins the one that is running there. Any number of
// processes may do so at once. ctx bounds the start only.
func Open(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	cluster, err := NewCluster(filepath.Join(dir, serverFolder), Options{}, log)
	if err != nil {
		return nil, fmt.Errorf("private database in %s: %w", dir, err)
	}
	s := &Server{cluster: cluster}
	if err := s.inTurn(ctx, s.join); err != nil {
		cluster.Release()
		return nil, fmt.Errorf("private database in %s: %w", dir, err)
	}

	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watch(watching) })
	s.close = sync.OnceValue(func() error {
		defer cluster.Release()
		stopWatching()
		watcher.Wait()
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		defer s.share.Close()
		return s.inTurn(leaving, s.leave)
	})
	return s, nil
}

// URL reaches Hookledger's database, until Close.
func (s *Server) URL() string { return s.cluster.URL(name, name) }

// Close gives up this process's share, and stops the server if that was the last. A process that is killed leaves
// the server running for the next Open to join.
func (s *Server) Close() error { return s.close() }

// inTurn keeps one process from joining a server while another decides to stop it.
func (s *Server) inTurn(ctx context.Context, do func(context.Context) error) error {
	turn, err := waitLock(ctx, filepath.Join(s.cluster.dir, startLock), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer unlock(turn)
	return do(ctx)
}

func (s *Server) join(ctx context.Context) (err error) {
	if s.share, err = waitLock(ctx, filepath.Join(s.cluster.dir, usersLock), syscall.LOCK_SH); err != nil {
		return err
	}
	if err = s.cluster.Start(ctx); err == nil {
		err = s.createDatabase(ctx)
	}
	if err != nil {
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		return errors.Join(err, s.leave(leaving))
	}
	return nil
}

func (s *Server) leave(ctx context.Context) error {
	defer unlock(s.share)
	if last, err := tryLock(s.share, syscall.LOCK_EX); !last {
		return err
	}
	return s.cluster.Stop(ctx)
}

// createDatabase runs at every Open, because a first start can be cut short between any two of its steps.
func (s *Server) createDatabase(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.cluster.URL(Superuser, "postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, step := range []struct{ exists, create string }{
		{"SELECT EXISTS (SELECT FROM pg_roles WHERE rolname = $1)", "CREATE ROLE " + name + " LOGIN"},
		{"SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", "CREATE DATABASE " + name + " OWNER " + name},
	} {
		var exists bool
		if err := conn.QueryRow(ctx, step.exists, name).Scan(&exists); err != nil {
			return err
		}
		if exists {
			continue
		}
		if _, err := conn.Exec(ctx, step.create); err != nil {
			return err
		}
	}
	return nil
}

// watch starts the server again if it dies, since no service manager knows of it.
func (s *Server) watch(ctx context.Context) {
	for pause := watchInterval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		err := s.inTurn(ctx, func(ctx context.Context) error {
			if running, err := s.cluster.running(); running || err != nil {
				return err
			}
			// Start would make a new database, and an empty ledger would take every old event for a new one.
			if _, err := os.Stat(s.cluster.dataDir()); err != nil {
				return err
			}
			s.cluster.log.Warn("the private database stopped, so starting it again", "log", s.cluster.logFile())
			return s.cluster.Start(ctx)
		})
		if err == nil || ctx.Err() != nil {
			pause = watchInterval
			continue
		}
		s.cluster.log.Error("the private database does not start", "error", err)
		pause = min(2*pause, 30*time.Second)
	}
}
