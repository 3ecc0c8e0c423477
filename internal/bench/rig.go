package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/localpg"
)

// A Rig is a throwaway PostgreSQL and a sink. The server has the private database's settings, so fsync and
// synchronous_commit are on.
type Rig struct {
	Sink *Sink

	dir       string
	cluster   *localpg.Cluster
	databases int
}

// NewRig starts a Rig in a new folder under parent, which decides the disk that is measured. settings are further lines
// of postgresql.conf.
func NewRig(ctx context.Context, parent string, log *slog.Logger, settings ...string) (_ *Rig, err error) {
	r := &Rig{}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.Close())
		}
	}()
	if r.dir, err = os.MkdirTemp(parent, "hookledger-bench-"); err != nil {
		return nil, err
	}
	if r.Sink, err = NewSink(ctx); err != nil {
		return nil, err
	}
	if r.cluster, err = localpg.NewCluster(r.dir, localpg.Options{Settings: settings}, log); err != nil {
		return nil, err
	}
	return r, r.cluster.Start(ctx)
}

// Close stops the server and removes its folder.
func (r *Rig) Close() (err error) {
	if r.cluster != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		err = r.cluster.Crash(ctx)
		r.cluster.Release()
	}
	if r.Sink != nil {
		err = errors.Join(err, r.Sink.Close())
	}
	return errors.Join(err, os.RemoveAll(r.dir))
}

// A Database is one of a Rig's.
type Database struct {
	URL  string
	rig  *Rig
	name string
}

// NewDatabase makes an empty database.
func (r *Rig) NewDatabase(ctx context.Context) (Database, error) {
	r.databases++
	name := fmt.Sprint("bench_", r.databases)
	return Database{URL: r.cluster.URL(localpg.Superuser, name), rig: r, name: name}, r.exec(ctx, "CREATE DATABASE "+name)
}

// Drop removes the database, so that its vacuuming and its dirty pages do not fall into the next round.
func (d Database) Drop(ctx context.Context) error {
	return d.rig.exec(ctx, "DROP DATABASE "+d.name+" WITH (FORCE)")
}

// Checkpoint writes out what earlier work left dirty.
func (r *Rig) Checkpoint(ctx context.Context) error { return r.exec(ctx, "CHECKPOINT") }

func (r *Rig) exec(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, r.cluster.URL(localpg.Superuser, "postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}
