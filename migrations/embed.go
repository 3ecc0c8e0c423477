// Package migrations holds the schema as goose migrations. They are also sqlc's view of the schema.
// A released migration is never edited: a change is a new file.
package migrations

import "embed"

// Files holds every migration.
//
//go:embed *.sql
var Files embed.FS
