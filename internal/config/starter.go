package config

import (
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"strings"
)

//go:embed starter.toml
var starter string

// Starter returns a commented settings file with one working source, and that source's name and random secret.
func Starter() (text []byte, source, secret string) {
	key := make([]byte, 24)
	_, _ = rand.Read(key) // it never fails
	secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
	return []byte(strings.Replace(starter, "RANDOM_SECRET", secret, 1)), "example", secret
}
