// Package records reads the JSON objects in a file as people save them: one to a line, indented one after another,
// in an array, or in saved pages of a provider's list; in UTF-8, UTF-16 or UTF-32; gzipped or not. It streams, and a
// broken record costs only itself.
//
// It knows nothing of what the records mean.
package records
