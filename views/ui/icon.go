package ui

import (
	"fmt"

	"github.com/a-h/templ"

	"github.com/hookledger/hookledger/static"
)

// Icon draws one of static/vendor/lucide's icons, or nothing for an empty name. It always stands beside words,
// so it is hidden from screen readers.
func Icon(name string) templ.Component {
	if name == "" {
		return templ.NopComponent
	}
	shapes, ok := static.Icons()[name]
	if !ok {
		return templ.Raw("", fmt.Errorf("there is no icon %q", name))
	}
	return templ.Raw(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">` + shapes + `</svg>`)
}
