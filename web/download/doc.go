// Package download hands out an event's exact bytes, in the same way for the console and the API: audited, and as a
// file that no browser renders. It does not check roles.
package download
