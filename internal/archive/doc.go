// Package archive keeps old bodies, with their headers, in a folder or an S3 bucket. It owns the format of the objects
// and the proof that they were stored intact. It knows nothing of the database or of which bodies are old.
//
// An object is a tar file compressed with Zstandard, so that `tar --zstd -xf` reads it without Hookledger. Each body is
// a frame of its own, so that one ranged read fetches it, and its files are named for their SHA-256, which every read
// checks.
package archive
