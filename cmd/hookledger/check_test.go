package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runWithSettings runs a command line on a settings file, and returns its status and all that it printed.
func runWithSettings(t *testing.T, settings, stdin string, args ...string) (int, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), settingsName)
	if err := os.WriteFile(path, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	status := run(t.Context(), append(args, "--config", path), strings.NewReader(stdin), &output, &output)
	return status, output.String()
}

func TestCheckNamesEachFaultAndNeedsNoDatabase(t *testing.T) {
	t.Parallel()
	const source = "[sources.in]\nprovider = 'stripe'\nsecrets = ['hunter2']\n"
	const route = "[destinations.app]\nurl = 'http://127.0.0.1/?key=hunter2'\n[routes.main]\nsource = 'in'\n"
	for _, c := range []struct {
		settings string
		status   int
		says     []string
	}{
		{source + route + "steps = ['app']", 0, []string{"is valid", "/webhooks/in: stripe", "route main  every type  -> app"}},
		{"\ufeff\r\n", 1, []string{"it is empty"}},
		{source, 0, []string{"is valid", "warning: sources.in:"}},
		{source + "tolerence = '1m'\n" + route + "steps = ['ap']", 1, []string{"sources.in.tolerence", `"tolerance"`, "routes.main.steps", `"app"`}},
		{source + "replay_token = 'hunter2", 1, []string{"line 4"}},
	} {
		status, output := runWithSettings(t, c.settings, "", "check", "--database-url", "not a URL")
		for _, words := range c.says {
			if status != c.status || !strings.Contains(output, words) || strings.Contains(output, "hunter2") {
				t.Errorf("ended with %d, want %d and %q and no secret:\n%s", status, c.status, words, output)
			}
		}
	}
}
