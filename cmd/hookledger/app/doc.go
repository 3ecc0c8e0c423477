// Package app is the one place that wires Hookledger together. The program is a value here, so that commands, the
// demo, the benchmark and end-to-end tests all run the same thing. It knows nothing of flags or signals.
package app
