package main

import (
	"debug/buildinfo"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// The benchmark starts its own executable as the server, so it is tested as a built binary.
func TestTheBenchmarkReportsEveryLoadAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	binary, dir := filepath.Join(t.TempDir(), "hookledger"), t.TempDir()
	if said, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	built, err := buildinfo.ReadFile(binary)
	if err != nil || slices.ContainsFunc(built.Deps, func(m *debug.Module) bool { return strings.Contains(m.Path, "riverqueue") }) {
		t.Errorf("the baselines' job queue is in the shipped binary (%v)", err)
	}
	said, err := exec.CommandContext(t.Context(), binary, "bench", "--duration", "200ms", "--connections", "4", "--dir", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	rates := regexp.MustCompile(`(?m)^(Delivering|Delivery paused|Copies).* [1-9]\d* +[1-9]\d* `).FindAll(said, -1)
	if len(rates) != 4 || !strings.Contains(string(said), "bytes per event") {
		t.Errorf("it said:\n%s", said)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}
