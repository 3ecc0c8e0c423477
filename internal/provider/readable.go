package provider

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// Mask stands in for a value that staff must not be shown.
	Mask = "••••••"
	// MaxReadable is the most bytes of a body that Readable shows.
	MaxReadable = 1 << 20
)

// maskedKeys hold links that open a customer's invoice, receipt, order or account, or
// post as the application, for anybody who has them.
var maskedKeys = []string{
	"hosted_invoice_url", "invoice_pdf", "receipt_url", "hosted_instructions_url", "hosted_voucher_url",
	"hosted_regulatory_receipt_url", "recovery_url", "pdf", // Stripe
	"order_status_url", "abandoned_checkout_url", "invoice_url", // Shopify
	"management_urls",               // Paddle
	"response_url", "response_urls", // Slack
}

// maskedLink finds the same links under keys as plain as "url".
var maskedLink = regexp.MustCompile(`^"https:\\?/\\?/(?:(?:checkout|invoice|pay|billing)\.stripe\.com|hooks\.slack\.com)|[?&]_ptxn=`)

// looseField finds name and value in text that did not parse: broken JSON, XML or a form.
var looseField = regexp.MustCompile(`"([\w-]+)"\s*:\s*"([^"]*)|<([\w-]+)(?:\s[^<>]*)?>([^<]+)|([\w-]+)=([^&\s]+)`)

// Masked reports whether the value under key is a secret or a private link.
func Masked(key string) bool {
	key = strings.ReplaceAll(strings.ToLower(key), "-", "_")
	for _, ending := range []string{"secret", "token", "password", "api_key"} {
		if strings.HasSuffix(key, ending) {
			return true
		}
	}
	return slices.Contains(maskedKeys, key)
}

// Readable returns a body for a person to read, as valid UTF-8 with secrets and private
// links masked. JSON and forms come as indented JSON with exact numbers and structured
// set; anything else comes as text. Beyond MaxReadable it is cut, and says so.
func Readable(h http.Header, body []byte) (text string, structured bool) {
	doc := readDocument(h, body)
	if structured = doc.fault == nil; structured {
		out := printer{indent: "  ", limit: MaxReadable}
		out.value(gjson.Parse(doc.json), 0, false)
		text = out.String()
	} else {
		text = string(body[:min(len(body), MaxReadable+1)])
	}
	ending := ""
	if len(text) > MaxReadable {
		text, ending = cut(text, MaxReadable), "\n… cut at 1 MiB: the exact bytes have the rest"
	}
	if !structured {
		text = maskLoosely(text)
	}
	return displayable(text) + ending, structured
}

func displayable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd")
}

func maskLoosely(text string) string {
	var out strings.Builder
	done := 0
	for _, match := range looseField.FindAllStringSubmatchIndex(text, -1) {
		for group := match[2:]; len(group) > 0; group = group[4:] { // a name's bounds, then its value's
			if group[0] >= 0 && Masked(text[group[0]:group[1]]) {
				out.WriteString(text[done:group[2]] + Mask)
				done = group[3]
			}
		}
	}
	return out.String() + text[done:]
}

// printer writes masked JSON, and stops soon after its limit.
type printer struct {
	strings.Builder
	indent string // empty for one line
	limit  int
}

func (p *printer) value(value gjson.Result, depth int, masked bool) {
	switch {
	case value.IsObject():
		p.container(value, "{", "}", depth, masked)
	case value.IsArray():
		p.container(value, "[", "]", depth, masked)
	case masked && (value.Type == gjson.Number || value.Str != ""),
		strings.HasPrefix(value.Raw, `"http`) && maskedLink.MatchString(value.Raw):
		p.WriteString(`"` + Mask + `"`)
	default:
		p.WriteString(value.Raw)
	}
}

func (p *printer) container(parent gjson.Result, opening, closing string, depth int, masked bool) {
	p.WriteString(opening)
	empty := true
	parent.ForEach(func(key, value gjson.Result) bool {
		if !empty {
			p.WriteByte(',')
		}
		empty = false
		p.newline(depth + 1)
		if key.Type == gjson.String {
			p.WriteString(key.Raw + ": ")
		}
		p.value(value, depth+1, masked || Masked(key.Str))
		return p.Len() <= p.limit
	})
	if !empty {
		p.newline(depth)
	}
	p.WriteString(closing)
}

func (p *printer) newline(depth int) {
	if p.indent == "" {
		p.WriteByte(' ')
		return
	}
	p.WriteString("\n" + strings.Repeat(p.indent, depth))
}
