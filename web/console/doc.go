// Package console is the staff's web application. It knows who is signed in and what their role allows; each handler
// reads, validates, calls a service, and renders a view. It holds no rule of its own, no SQL and no markup.
package console
