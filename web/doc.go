// Package web puts the receiver, the API, the console and the health routes at their addresses, and owns what they
// have in common: base_url's prefix, the client's address and the protective headers. It does not listen.
package web
