// Package static embeds the console's style sheets, scripts and icons. It knows nothing of where they are served.
package static
