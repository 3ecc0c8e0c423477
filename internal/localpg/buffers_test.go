package localpg

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestBuffersAreAQuarterOfMemoryWithinBounds(t *testing.T) {
	t.Parallel()
	for memory, want := range map[uint64]uint64{0: 128, 256 << 20: 128, 2 << 30: 512, 6 << 30: 1536, 1 << 40: 4096} {
		if got := bufferMegabytes(memory); got != want {
			t.Errorf("%d bytes give %d MB, want %d", memory, got, want)
		}
	}
}

func TestBuffersAreSizedAtEveryStartUnlessTheOperatorHasSetThem(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cluster, err := NewCluster(t.TempDir(), Options{Disposable: true}, slog.New(slog.DiscardHandler))
	check(err)
	defer cluster.Release()
	startedWith := func() (megabytes uint64) {
		check(cluster.Start(t.Context()))
		defer func() { check(cluster.Crash(t.Context())) }()
		conn, err := pgx.Connect(t.Context(), cluster.URL(Superuser, "postgres"))
		check(err)
		defer conn.Close(t.Context())
		check(conn.QueryRow(t.Context(), "SELECT pg_size_bytes(current_setting('shared_buffers')) >> 20").Scan(&megabytes))
		return megabytes
	}
	sizes := []uint64{startedWith()}
	check(os.WriteFile(filepath.Join(cluster.dataDir(), buffersFile), []byte("shared_buffers = 900GB\n"), 0o600)) // From a larger machine.
	sizes = append(sizes, startedWith())
	check(appendDurably(filepath.Join(cluster.dataDir(), "postgresql.conf"), "shared_buffers = 48MB\n"))
	own := bufferMegabytes(usableMemory())
	if got, want := fmt.Sprint(append(sizes, startedWith())), fmt.Sprint([]uint64{own, own, 48}); got != want {
		t.Errorf("it started with %s MB, want %s", got, want)
	}
}
