package localpg

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// longestSocketDir leaves room for the socket's name within macOS's 104 bytes; Linux allows 108.
const longestSocketDir = 103 - len("/.s.PGSQL.65535")

// socketPath is a name for the socket's folder that a client can connect to.
type socketPath struct {
	dir     string
	release func()
}

// shortSocketPath gives dir another name when its own is too long, or holds a comma, which separates hosts in a URL.
// The socket itself stays in the data folder, where no cleaner of /tmp and no private /tmp can hide it.
func shortSocketPath(dir string) (*socketPath, error) {
	if len(dir) <= longestSocketDir && !strings.Contains(dir, ",") {
		return &socketPath{dir: dir, release: func() {}}, nil
	}
	if runtime.GOOS == "linux" {
		folder, err := os.Open(dir)
		if err != nil {
			return nil, err
		}
		alias := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), folder.Fd())
		return &socketPath{dir: alias, release: func() { _ = folder.Close() }}, nil
	}
	private, err := os.MkdirTemp("/tmp", "hookledger-")
	if err != nil {
		return nil, err
	}
	path := &socketPath{dir: filepath.Join(private, "socket"), release: func() { _ = os.RemoveAll(private) }}
	if err := os.Symlink(dir, path.dir); err != nil {
		path.release()
		return nil, err
	}
	return path, nil
}
