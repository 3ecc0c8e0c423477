package localpg

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

func TestProgramsAreChosenByPathThenVersion(t *testing.T) {
	root := t.TempDir()
	bin := func(major int) string { return filepath.Join(root, fmt.Sprint(major), "bin") }
	for _, major := range []int{9, 14, 15, 17} {
		if err := os.MkdirAll(bin(major), 0o700); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"postgres", "initdb"} {
			if err := os.WriteFile(filepath.Join(bin(major), name), fmt.Appendf(nil, "#!/bin/sh\necho '%s (PostgreSQL) %d.2'\n", name, major), 0o700); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, c := range []struct{ onPath, madeBy, want int }{
		{0, 0, 17}, {15, 0, 15}, {14, 0, 17}, {17, 15, 15}, {17, 16, 0},
	} {
		t.Setenv("PATH", bin(c.onPath))
		got := findInstalled(t.Context(), account{}, []string{filepath.Join(root, "*", "bin")}, c.madeBy)
		if (got == "") != (c.want == 0) || (got != "" && !strings.HasSuffix(got, fmt.Sprintf("/%d/bin", c.want))) {
			t.Errorf("%+v: chose %q", c, got)
		}
	}
}

func TestDownloadThatFailsItsHashEndsInTheInstallCommand(t *testing.T) {
	t.Parallel()
	var asked atomic.Value
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path)
		_, _ = w.Write([]byte("not PostgreSQL"))
	}))
	defer mirror.Close()
	_, err := download(t.Context(), embedded.DownloadProvider{BaseURL: mirror.URL, CacheDir: t.TempDir()}, account{}, 16)
	if err == nil {
		t.Fatal("the download was trusted")
	}
	if path, _ := asked.Load().(string); !strings.HasPrefix(path, "/16.") {
		t.Errorf("a cluster of version 16 asked for %q", path)
	}
	for _, want := range []string{"version 16", "SHA-256", " install postgresql", "DATABASE_URL"} {
		if text := notInstalled(16, err).Error(); !strings.Contains(text, want) {
			t.Errorf("%q is not in: %s", want, text)
		}
	}
}
