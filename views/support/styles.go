package support

import (
	"github.com/a-h/templ"

	"github.com/hookledger/hookledger/static"
)

// ownStyles writes the sheets that a record needs into the document. They are ours, so they need no escaping.
func ownStyles() templ.Component {
	element := "<style>"
	for _, name := range []string{"css/base.css", "css/components.css", "css/support.css"} {
		sheet, err := static.Files.ReadFile(name)
		if err != nil {
			return templ.Raw("", err)
		}
		element += string(sheet)
	}
	return templ.Raw(element + "</style>")
}
