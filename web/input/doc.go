// Package input reads what a request carries, for the console and the API alike, and refuses what is unreadable
// with a fault that names the parameter. It knows nothing of who is asking.
package input
