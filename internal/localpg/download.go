package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// sharedCache is where root keeps a download: root's own cache is closed to the account that has to run it.
const sharedCache = "/var/cache/hookledger"

// download returns the folder of server programs that were fetched now or earlier. The provider checks them against
// a pinned SHA-256.
func download(ctx context.Context, provider embedded.DownloadProvider, who account, major int) (string, error) {
	version, ok := map[int]embedded.PostgresVersion{
		0: embedded.V18, 15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18,
	}[major]
	if !ok {
		return "", fmt.Errorf("there is no download of PostgreSQL %d", major)
	}
	if provider.CacheDir == "" {
		provider.CacheDir = cacheDir(who)
	}
	installation, err := provider.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	// The lease only guards against the library's own cache pruning, which never runs on Hookledger's cache.
	if err := installation.Release(); err != nil {
		return "", err
	}
	if who.isOther() {
		if err := walkDeepestFirst(provider.CacheDir, openToAll); err != nil {
			return "", err
		}
	}
	dir := filepath.Join(installation.Dir, "bin")
	if out, err := who.command(ctx, filepath.Join(dir, "postgres"), "--version").CombinedOutput(); err != nil {
		return "", fmt.Errorf("the programs in %s do not run here: %w: %s", dir, err, out)
	}
	return dir, nil
}

func cacheDir(who account) string {
	base, err := os.UserCacheDir()
	if err != nil || who.isOther() {
		return sharedCache
	}
	return filepath.Join(base, "hookledger")
}

// openToAll is chmod a+rX.
func openToAll(path string) error {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&os.ModeSymlink != 0 {
		return err
	}
	mode := info.Mode().Perm() | 0o044
	if mode&0o100 != 0 {
		mode |= 0o011
	}
	return os.Chmod(path, mode)
}

// errNoPrograms begins the error of a machine that has no PostgreSQL and could not fetch one.
var errNoPrograms = errors.New("PostgreSQL's server programs are not installed")

func notInstalled(major int, cause error) error {
	need := fmt.Sprintf("version %d or newer", oldestMajor)
	if major != 0 {
		need = fmt.Sprintf("version %d, which made this data folder", major)
	}
	return fmt.Errorf("%w (%s), and no download could be used: %w\nInstall them with `%s`, or set DATABASE_URL to a database of your own",
		errNoPrograms, need, cause, installCommand(major))
}

func installCommand(major int) string {
	_, noDNF := exec.LookPath("dnf")
	switch {
	case runtime.GOOS == "darwin" && major == 0:
		return "brew install postgresql@18"
	case runtime.GOOS == "darwin":
		return fmt.Sprintf("brew install postgresql@%d", major)
	case noDNF == nil && major == 0:
		return "sudo dnf install postgresql-server"
	case noDNF == nil:
		return fmt.Sprintf("sudo dnf install postgresql%d-server", major)
	case major == 0:
		return "sudo apt-get install postgresql"
	default:
		return fmt.Sprintf("sudo apt-get install postgresql-%d", major)
	}
}
