package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/localpg"
)

const (
	// owner is the role that tests work as. It is no superuser, because Hookledger must not need one.
	owner = "hookledger"
	// patience bounds every wait. It is long because a loaded machine is no reason for a test to fail.
	patience = 2 * time.Minute
)

// janitorScript waits for its input to close, which the kernel does however the test binary ends, and then stops the
// server and removes its folder. It tries again while a dying server or initdb still writes there.
const janitorScript = `
read -r _
if read -r pid < "$2"; then kill -QUIT "$pid"; fi
for try in 1 2 3 4 5 6 7 8 9 10; do rm -rf "$1" && break; sleep 1; done`

// server is a throwaway cluster that cannot outlive the test binary.
type server struct {
	cluster  *localpg.Cluster
	password string
	port     int
	workers  []*server
	janitor  *exec.Cmd
	lifeline io.Closer
}

// startServer starts one server or, on Citus, a coordinator and its workers.
func startServer(ctx context.Context, options localpg.Options) (s *server, err error) {
	if !OnCitus() {
		return startNode(ctx, options, rand.Text())
	}
	if options.Port == 0 {
		if options.Port, err = freePort(ctx); err != nil {
			return nil, err
		}
	}
	if s, err = startNode(ctx, nodeOptions(options, options.Port), rand.Text()); err != nil {
		return nil, err
	}
	if err := s.startWorkers(ctx, options.Settings); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func startNode(ctx context.Context, options localpg.Options, password string) (*server, error) {
	s, err := newServer(ctx, options)
	if err != nil {
		return nil, err
	}
	s.password = password
	if err = s.cluster.Start(ctx); err == nil {
		err = s.exec(ctx, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; ALTER ROLE %s PASSWORD '%[2]s'", owner, password, localpg.Superuser))
	}
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

// newServer makes the folder and its janitor, and starts nothing.
func newServer(ctx context.Context, options localpg.Options) (*server, error) {
	dir, err := os.MkdirTemp("", "hookledger-test-")
	if err != nil {
		return nil, err
	}
	options.Disposable, options.Programs = true, os.Getenv(citusVariable)
	s := &server{port: options.Port}
	if s.cluster, err = localpg.NewCluster(dir, options, slog.New(slog.DiscardHandler)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s.janitor = exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", janitorScript, "janitor", dir, s.cluster.PIDFile())
	s.janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.lifeline, err = s.janitor.StdinPipe(); err == nil {
		err = s.janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func (s *server) dataDir() string { return filepath.Dir(s.cluster.PIDFile()) }

// exec runs one statement as the superuser.
func (s *server) exec(ctx context.Context, statement string) error {
	return s.execIn(ctx, "postgres", statement)
}

func (s *server) execIn(ctx context.Context, database string, statements ...string) error {
	conn, err := pgx.Connect(ctx, s.cluster.URL(localpg.Superuser, database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	defer s.cluster.Release()
	err := errors.Join(s.cluster.Crash(ctx), s.lifeline.Close(), s.janitor.Wait())
	for _, worker := range s.workers {
		err = errors.Join(err, worker.remove())
	}
	return err
}
