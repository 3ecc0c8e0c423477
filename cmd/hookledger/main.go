// Hookledger verifies webhooks, records each event once in PostgreSQL, carries it to an application, and serves a
// console. Run it with --help for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/hookledger/hookledger/internal/catalog"
)

type commandLine struct {
	Globals

	Serve     serveCommand     `cmd:"" help:"Run the receiver, the workers and the console."`
	Demo      demoCommand      `cmd:"" help:"Serve simulated traffic on a throwaway database."`
	Check     checkCommand     `cmd:"" help:"Validate the settings file."`
	Providers providersCommand `cmd:"" help:"List the senders that a source can name."`
	Migrate   migrateCommand   `cmd:"" help:"Bring the database's schema up to date."`
	User      userCommand      `cmd:"" help:"Manage staff accounts."`
	Token     tokenCommand     `cmd:"" help:"Manage API tokens."`
	Send      sendCommand      `cmd:"" help:"Sign a body as a source's provider would, and post it."`
	Listen    listenCommand    `cmd:"" help:"Follow a server's events, and post copies to a handler on this machine."`
	Backfill  backfillCommand  `cmd:"" help:"Read older payments from the provider, for support. Nothing is delivered."`
	Replay    replayCommand    `cmd:"" help:"Deliver stored events again, or pull missed ones from the provider."`
	Import    importCommand    `cmd:"" help:"Claim events from a provider's export."`
	Prune     pruneCommand     `cmd:"" help:"Remove or archive old bodies."`
	Erase     eraseCommand     `cmd:"" help:"Remove one person's data, for good."`
	Export    exportCommand    `cmd:"" help:"Print what is held about one person, as JSON."`
	Reindex   reindexCommand   `cmd:"" help:"Index stored events for search again, and wait for it."`
	Spread    spreadCommand    `cmd:"" help:"Move bodies and search terms to the workers of a Citus cluster."`
	Bench     benchCommand     `cmd:"" help:"Measure this machine's throughput on a throwaway database."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // So that a second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// An exitError ends the process with a status of its own.
type exitError interface {
	error
	ExitCode() int
}

const usageStatus = 2

// run carries out one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	line := commandLine{Globals: Globals{Stdin: stdin, Stdout: stdout, Stderr: stderr}}
	typeHint, tenantHint := catalog.ImportHints()
	parser := kong.Must(&line, kong.Name("hookledger"), kong.Description("A webhook receiver with a ledger."),
		kong.Writers(stdout, stderr), kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Vars{"type_hint": typeHint, "tenant_hint": tenantHint})
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "hookledger: %v\nRun hookledger --help for usage.\n", err)
		return usageStatus
	}
	if err = command.Run(&line.Globals); err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(stderr, "hookledger:", err)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.ExitCode()
	}
	return 1
}
