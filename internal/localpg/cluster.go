package localpg

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// Superuser is the role that initdb makes. Hookledger itself never works as it.
const Superuser = "postgres"

// Options say how a Cluster differs from the private database.
type Options struct {
	// Settings are lines of postgresql.conf for a new cluster. They win over the private database's.
	Settings []string
	// Programs, when set, is the folder of the server's programs, which are otherwise looked for.
	Programs string
	// Port, when set, also opens that port of 127.0.0.1, for roles that have a password.
	Port int
	// Disposable is for data that nobody keeps: it is not flushed when it is made, and programs are never downloaded
	// for it, though an earlier download is used.
	Disposable bool
}

// Cluster is one PostgreSQL data directory and the server on it. It does not coordinate with other processes: Open
// does that.
type Cluster struct {
	dir     string
	options Options
	log     *slog.Logger
	account account
	socket  *socketPath
	// programs is found on first need, so that joining a running server needs none.
	programs string
}

// NewCluster prepares the folder dir, and starts nothing. Release the cluster when done.
func NewCluster(dir string, options Options, log *slog.Logger) (*Cluster, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, options: options, log: log}
	if c.account, err = chooseAccount(c.clusterDir()); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.clusterDir(), 0o700); err != nil {
		return nil, err
	}
	if err := c.account.own(c.clusterDir()); err != nil {
		return nil, err
	}
	// The socket trusts whoever reaches it, so a copy or restore must not be left with a looser mode.
	if err := os.Chmod(c.clusterDir(), 0o700); err != nil { //nolint:gosec // A folder needs its search bit.
		return nil, err
	}
	if c.account.isOther() && runtime.GOOS != "linux" {
		if err := os.Chmod(dir, 0o711); err != nil { //nolint:gosec // The account has to pass through: see serverPath.
			return nil, err
		}
	}
	if c.socket, err = shortSocketPath(c.clusterDir()); err != nil {
		return nil, err
	}
	return c, nil
}

// Release frees what the cluster's URLs rely on. It does not stop the server.
func (c *Cluster) Release() { c.socket.release() }

// URL reaches a database through the Unix socket.
func (c *Cluster) URL(role, database string) string {
	query := url.Values{"host": {c.socket.dir}, "port": {strconv.Itoa(c.port())}, "sslmode": {"disable"}}
	// libpq, unlike Go, does not read a plus sign as a space.
	return "postgres://" + role + "@/" + database + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

// PIDFile is the file whose first line is the running server's process id.
func (c *Cluster) PIDFile() string { return filepath.Join(c.dataDir(), "postmaster.pid") }

func (c *Cluster) clusterDir() string { return filepath.Join(c.dir, "cluster") }
func (c *Cluster) dataDir() string    { return filepath.Join(c.clusterDir(), "data") }
func (c *Cluster) logFile() string    { return filepath.Join(c.dir, "server.log") }

// port also names the socket file.
func (c *Cluster) port() int {
	if c.options.Port != 0 {
		return c.options.Port
	}
	return 5432
}

// serverPath is how the server's programs name an entry of the cluster folder. PostgreSQL makes every path absolute,
// and another account cannot walk down through a home folder such as /root. So on Linux it goes through the descriptor
// of the cluster folder that it inherits, and none of the user's folders has to be opened to it.
func (c *Cluster) serverPath(name string) string {
	if c.account.isOther() && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(c.clusterDir(), name)
}

// major is the version that made the data directory, or 0 when there is none yet.
func (c *Cluster) major() (int, error) {
	text, err := os.ReadFile(filepath.Join(c.dataDir(), "PG_VERSION"))
	if os.IsNotExist(err) {
		if entries, _ := os.ReadDir(c.dataDir()); len(entries) > 0 {
			return 0, fmt.Errorf("%s is not a PostgreSQL data directory: it has no PG_VERSION", c.dataDir())
		}
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("%s holds no version that Hookledger can run: PG_VERSION is %q", c.dataDir(), text)
	}
	return major, nil
}

func (c *Cluster) findPrograms(ctx context.Context, major int) error {
	if c.programs = c.options.Programs; c.programs != "" {
		return nil
	}
	if c.programs = findInstalled(ctx, c.account, installPlaces, major); c.programs != "" {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !c.options.Disposable {
		c.log.Info("PostgreSQL is not installed, so using a download, which is fetched once", "cache", cacheDir(c.account))
	}
	var err error
	if c.programs, err = download(ctx, embedded.DownloadProvider{Offline: c.options.Disposable}, c.account, major); err != nil {
		return notInstalled(major, err)
	}
	return nil
}
