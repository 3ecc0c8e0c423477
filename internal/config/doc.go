// Package config owns the settings file: its types, defaults and checks, the secrets
// that it points to, and the ways in which people write ages and times.
//
// It knows nothing of the database, the network or what the settings are used for.
// Settings never change once parsed; a reload swaps the whole value in a Live.
package config
