package localpg

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const oldestMajor = 15

// installPlaces are where Debian, Red Hat, Homebrew (Apple silicon, Intel, Linux) and Postgres.app put the server
// programs, none of which adds them to PATH.
var installPlaces = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findInstalled returns the folder of the server programs on PATH, or else the newest in the given places, or "".
// An existing cluster needs its own major version; 0 takes any that is new enough.
func findInstalled(ctx context.Context, who account, places []string, major int) string {
	suits := func(found int) bool { return found >= oldestMajor && (major == 0 || found == major) }
	if path, err := exec.LookPath("postgres"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil && suits(majorOf(ctx, who, filepath.Dir(path))) {
			return filepath.Dir(path)
		}
	}
	best, bestMajor := "", 0
	for _, place := range places {
		dirs, _ := filepath.Glob(place)
		for _, dir := range dirs {
			if found := majorOf(ctx, who, dir); suits(found) && found > bestMajor {
				best, bestMajor = dir, found
			}
		}
	}
	return best
}

// majorOf asks the program itself, as the account, so that an installation which the account cannot reach or which
// holds only the client programs counts as none (0).
func majorOf(ctx context.Context, who account, dir string) int {
	if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil {
		return 0
	}
	out, err := who.command(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	match := versionPattern.FindSubmatch(out)
	if err != nil || match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}
