package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/hookledger/hookledger/cmd/hookledger/app"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/web/console"
)

const (
	heapFloor = 12 << 20
	// memoryLimit has Go collect garbage sooner when large bodies arrive, where it would let the heap double.
	memoryLimit = 416 << 20
)

type serveCommand struct {
	Listen string   `env:"HOOKLEDGER_LISTEN" default:"127.0.0.1:8080" placeholder:"ADDRESS" help:"Where to listen. Default: ${default}."`
	Rekey  []string `placeholder:"SOURCE" help:"Accept a change to this source's provider, event_id or tenant. Its known events will look new."`
	Watch  bool     `env:"HOOKLEDGER_WATCH" help:"Reload when the settings file, or a file that it names, changes."`
}

func (c *serveCommand) Run(ctx context.Context, g *Globals) error {
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)
	defer signal.Stop(reload)

	// A busy server keeps so little that Go would collect garbage dozens of times a second, and Go has no setting for a
	// smallest heap. This is never touched, so it takes no memory itself.
	defer runtime.KeepAlive(make([]byte, heapFloor))

	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}

	settings, starter, err := settingsOrStarter(g)
	if err != nil {
		return err
	}
	asLoaded := meaningOf(settings, nil)
	url, release, err := g.database(ctx)
	if err != nil {
		return err
	}
	defer release()
	keys, err := g.keys(true)
	if err != nil {
		return err
	}
	log := g.logger()
	program, err := app.Start(ctx, app.Options{DatabaseURL: url, Settings: settings, Keys: keys, Log: log, Listen: c.Listen, Rekey: c.Rekey})
	if err != nil {
		return err
	}
	defer program.Stop()

	log.Info("serving", "url", program.URL(), "console", program.ConsoleURL(), "settings", g.settingsPath(), "version", app.Version())
	warn(program, program.Settings.Load())
	if g.DatabaseURL == "" && program.Exposed() {
		log.Warn("THE PRIVATE DATABASE IS SERVING A PUBLIC ADDRESS. It has no backup and no replica: if this disk is lost, " +
			"so is the ledger. For production, set DATABASE_URL.")
	}
	if err := welcome(ctx, g, program, starter); err != nil {
		return err
	}
	if c.Watch {
		go watchSettings(ctx, asLoaded, g.settings, func() {
			select {
			case reload <- syscall.SIGHUP:
			default: // One is waiting already.
			}
		})
	}
	for {
		select {
		case <-ctx.Done():
			log.Info("stopping")
			return nil
		case <-reload:
			reloadSettings(ctx, g, program)
		}
	}
}

// settingsOrStarter loads the settings. On a first run it writes the starter file, and returns its source's name.
func settingsOrStarter(g *Globals) (settings *config.Settings, starter string, err error) {
	path := g.settingsPath()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && g.Config == "" && g.DatabaseURL == "" && path != settingsVariable {
		var text []byte
		text, starter, _ = config.Starter()
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			return nil, "", fmt.Errorf("writing a starter settings file: %w", err)
		}
	}
	settings, err = g.settings()
	return settings, starter, err
}

// welcome tells a new user what to do next. The link is a secret, so it goes to standard output and not to the log.
func welcome(ctx context.Context, g *Globals, program *app.App, starter string) error {
	if starter != "" {
		flags := ""
		if g.DataDir != "" {
			flags = " --data-dir '" + strings.ReplaceAll(g.DataDir, "'", `'\''`) + "'"
		}
		g.printf("\nWrote starter settings to %s\nSend its source a signed event:\n\n  hookledger send %s --url %s/webhooks/%[2]s%[4]s\n",
			g.settingsPath(), starter, program.URL(), flags)
	}
	if program.Settings.Load().PasswordsAreOff() {
		return nil
	}
	link, needed, err := program.Staff.SetupLink(ctx)
	if err != nil || !needed {
		return err
	}
	base := program.ConsoleURL()
	if server := program.Settings.Load().Server; server.BaseURL != nil && server.ConsoleListen == "" {
		base = server.BaseURL.Scheme + "://" + server.BaseURL.Host + server.Prefix
	}
	g.printf("\nCreate the first admin (the link works once, for %s):\n\n  %s%s\n\n", config.FormatAge(link.Kind.Lifetime()), base, console.LinkPath(link))
	return nil
}

func reloadSettings(ctx context.Context, g *Globals, program *app.App) {
	if err := program.Reload(ctx, g.settings); err != nil {
		program.Log.Error("the settings were not reloaded, and the old ones stay in force", "error", err)
		return
	}
	program.Log.Info("settings reloaded")
	warn(program, program.Settings.Load())
}

func warn(program *app.App, settings *config.Settings) {
	for _, warning := range settings.Warnings {
		program.Log.Warn("check the settings", "warning", warning)
	}
}
