package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// There is no flag for the password itself, which would show in the shell's history and the list of processes.
type passwordFlag struct {
	PasswordStdin bool `help:"Read the password from the first line of standard input, instead of asking."`
}

func (f passwordFlag) read(ctx context.Context, g *Globals) (string, error) {
	if f.PasswordStdin {
		line, err := bufio.NewReader(g.Stdin).ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return "", fmt.Errorf("read the password: %w", err)
		}
		return strings.TrimRight(line, "\r\n"), nil
	}
	terminal, ok := g.Stdin.(*os.File)
	if !ok || !term.IsTerminal(int(terminal.Fd())) {
		return "", errors.New("there is no terminal to ask for a password on: pipe it in with --password-stdin")
	}
	password, err := askUnseen(ctx, g, int(terminal.Fd()), "Password: ")
	if err != nil {
		return "", err
	}
	again, err := askUnseen(ctx, g, int(terminal.Fd()), "Once more: ")
	if err == nil && again != password {
		err = errors.New("the two passwords differ")
	}
	return password, err
}

// askUnseen reads a line without echo. Ctrl-C only cancels ctx, so the read is left behind and the echo put back.
func askUnseen(ctx context.Context, g *Globals, terminal int, prompt string) (string, error) {
	before, err := term.GetState(terminal)
	if err != nil {
		return "", fmt.Errorf("read the password: %w", err)
	}
	_, _ = fmt.Fprint(g.Stderr, prompt)
	defer func() { _, _ = fmt.Fprintln(g.Stderr) }()

	var typed []byte
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(terminal)
		done <- err
	}()
	select {
	case err := <-done:
		return string(typed), err
	case <-ctx.Done():
		return "", errors.Join(errors.New("interrupted"), term.Restore(terminal, before))
	}
}
