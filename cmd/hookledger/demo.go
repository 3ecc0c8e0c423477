package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"syscall"

	"github.com/hookledger/hookledger/cmd/hookledger/app"
	"github.com/hookledger/hookledger/internal/demo"
	"github.com/hookledger/hookledger/internal/localpg"
	"github.com/hookledger/hookledger/internal/staff"
)

const (
	demoAddress      = "127.0.0.1:8080"
	demoFolderPrefix = "hookledger-demo-"
)

type demoCommand struct {
	Listen string `placeholder:"ADDRESS" help:"A loopback address to listen on. Default: 127.0.0.1:8080, or any free port if that is taken."`
}

func (c *demoCommand) Run(ctx context.Context, g *Globals) (err error) {
	address, err := c.address(ctx)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // Closing the terminal must not leave a database running.
	defer stop()

	g.printf("Starting a throwaway PostgreSQL and loading a week of simulated webhooks…\n")
	log := g.logger()
	localpg.RemoveAbandoned(ctx, os.TempDir(), demoFolderPrefix, log)
	dir, err := os.MkdirTemp("", demoFolderPrefix)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	database, err := localpg.Open(ctx, dir, log)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	defer func() { err = errors.Join(err, database.Close()) }()

	running, err := app.StartDemo(ctx, app.Options{DatabaseURL: database.URL(), Log: log, Listen: address})
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	defer running.Stop()
	link, err := running.SignInURL(ctx, staff.Admin)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	g.printf(`
The demo is running. This link signs you in, once:

  %s

Things to try:
  "I was charged twice."      Search for %s
  It was down for 40 minutes. Recover the missed events from the dashboard
  A row is stuck.             Open Stuck, read why, and release it

Sign in again as %s, %s or %s,
with the password %s. Ctrl-C stops the demo and deletes its data.

`, link, demo.PossibleDoubleCharge, app.DemoEmail(staff.Admin), app.DemoEmail(staff.Operator), app.DemoEmail(staff.Support), running.Password)
	<-ctx.Done()
	return nil
}

// address tries the address before the slow part of starting.
func (c *demoCommand) address(ctx context.Context) (string, error) {
	address := c.Listen
	if address == "" {
		address = demoAddress
	}
	host, _, err := net.SplitHostPort(address)
	if ip, _ := netip.ParseAddr(host); err != nil || host != "localhost" && !ip.IsLoopback() {
		return "", fmt.Errorf("the demo listens on loopback only, as in --listen %s, and %q is not such an address", demoAddress, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case err == nil:
		return address, listener.Close()
	case c.Listen == "":
		return "127.0.0.1:0", nil
	}
	return "", fmt.Errorf("cannot listen on %s: %w", address, err)
}

func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Being told to stop is how the demo ends, also while it starts.
	}
	return err
}
