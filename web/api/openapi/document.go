package openapi

import (
	"cmp"
	_ "embed"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed openapi.yaml
var text []byte

// A Document is typed as far as serving it needs to know. The rest passes through as it is written.
type Document struct {
	Version    string   `json:"openapi" yaml:"openapi"`
	Info       any      `json:"info"`
	Servers    []Server `json:"servers"`
	Security   any      `json:"security"`
	Paths      any      `json:"paths"`
	Components any      `json:"components"`
}

// A Server is what the paths are relative to.
type Server struct {
	URL string `json:"url"`
}

// For returns the document of a program that serves under a path prefix, which may be empty. The address is relative,
// so it is right behind any proxy.
func For(prefix string) (Document, error) {
	document, err := read()
	document.Servers = []Server{{URL: cmp.Or(prefix, "/")}}
	return document, err
}

// read parses once, because anybody may ask for the document.
var read = sync.OnceValues(func() (document Document, err error) {
	err = yaml.Unmarshal(text, &document)
	return document, err
})
