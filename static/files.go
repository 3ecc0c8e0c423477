package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"sync"
)

// Files is everything that a browser may fetch.
//
//go:embed css js vendor favicon.svg
var Files embed.FS

// StyleSheets names every file under css/. Their order does not matter, because they use cascade layers.
func StyleSheets() []string { return must(fs.Glob(Files, "css/*.css")) }

// Modules names every script under js/.
func Modules() []string { return must(fs.Glob(Files, "js/*.js")) }

// Version changes whenever any file does. It is part of each file's address, which can therefore be cached for ever.
var Version = sync.OnceValue(func() string {
	sum := sha256.New()
	err := fs.WalkDir(Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sum.Write([]byte(name))
			sum.Write(must(Files.ReadFile(name)))
		}
		return err
	})
	return must(hex.EncodeToString(sum.Sum(nil)[:6]), err)
})

// Icons maps each icon's name to its SVG shapes.
var Icons = sync.OnceValue(func() map[string]string {
	var icons map[string]string
	err := json.Unmarshal(must(Files.ReadFile("vendor/lucide/icons.json")), &icons)
	return must(icons, err)
})

// must is for reading what was compiled in, where an error can only be a broken build.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
