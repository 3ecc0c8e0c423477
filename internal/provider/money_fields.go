package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const maxFactText = 200

// moneyFields visits an object's members once each. Anything but an object has none.
func moneyFields(object gjson.Result, visit func(key string, value gjson.Result)) {
	if !object.IsObject() {
		return
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if value.Type != gjson.Null {
			visit(key.Str, value)
		}
		return true
	})
}

// moneyItems visits an array's items. Anything but an array has none.
func moneyItems(array gjson.Result, visit func(item gjson.Result)) {
	if !array.IsArray() {
		return
	}
	array.ForEach(func(_, item gjson.Result) bool {
		visit(item)
		return true
	})
}

// moneyScalar gives a string's text or a number's own digits, so that a large id never meets a float.
func moneyScalar(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	if value.Type == gjson.String {
		return value.Str
	}
	return ""
}

// moneyText gives storable text of bounded length that shares no memory with the payload.
// Values that differ only beyond the cut stay distinct.
func moneyText(value gjson.Result) string {
	text := Storable(strings.TrimSpace(moneyScalar(value)))
	if len(text) <= maxFactText {
		return strings.Clone(text)
	}
	sum := sha256.Sum256([]byte(text))
	return strings.ToValidUTF8(text[:maxFactText], "") + "…" + hex.EncodeToString(sum[:6])
}

// moneyID reads a reference, which is an id or the whole object.
func moneyID(value gjson.Result) string {
	if value.IsObject() {
		value = value.Get("id")
	}
	return moneyText(value)
}

func moneyEmail(value gjson.Result) string {
	if email := moneyText(value); strings.Contains(email, "@") {
		return strings.ToLower(email)
	}
	return ""
}

func moneyCurrency(value gjson.Result) string {
	code := strings.ToUpper(moneyText(value))
	if len(code) != 3 || strings.ContainsFunc(code, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return ""
	}
	return code
}

// moneyLast4 reads the end of a card number, masked or not.
func moneyLast4(value gjson.Result) string {
	text := moneyText(value)
	text = text[max(0, len(text)-4):]
	if _, err := strconv.ParseUint(text, 10, 16); err != nil || len(text) != 4 {
		return ""
	}
	return text
}

// moneyMinor reads a count of minor units, given as a number or as a string.
func moneyMinor(value gjson.Result, places int) Amount {
	whole, fraction, _ := strings.Cut(moneyScalar(value), ".")
	if strings.Trim(fraction, "0") != "" {
		return 0
	}
	amount, _ := scaleAmount(whole, places)
	return amount
}

func moneyMajor(value gjson.Result) Amount {
	amount, _ := ParseAmount(moneyScalar(value))
	return amount
}

// moneyTime reads Unix seconds or RFC 3339 as Unix microseconds, and gives 0 for an implausible time.
func moneyTime(value gjson.Result) int64 {
	const latest = 7_258_118_400 // the year 2200
	text := moneyScalar(value)
	if at, err := time.Parse(time.RFC3339, text); err == nil && at.Unix() > 0 && at.Unix() < latest {
		return at.UnixMicro()
	}
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds > 0 && seconds < latest {
		return seconds * 1e6
	}
	return 0
}

// usualOrderKeys are metadata keys that merchants use for an order, best first, without case or punctuation.
var usualOrderKeys = []string{"orderid", "ordernumber", "orderno", "orderref", "orderreference", "ordername", "order"}

var orderKeyPunctuation = strings.NewReplacer("_", "", "-", "", " ", "")

// readOrder takes the order reference from metadata. The source's own keys win, whatever the order
// of the members; the references that lose stay searchable.
func (f *Fact) readOrder(metadata gjson.Result, ownKeys []string) {
	best := len(ownKeys) + len(usualOrderKeys)
	moneyFields(metadata, func(key string, value gjson.Result) {
		rank := slices.Index(ownKeys, key)
		if rank < 0 {
			if rank = slices.Index(usualOrderKeys, orderKeyPunctuation.Replace(strings.ToLower(key))); rank < 0 {
				return
			}
			rank += len(ownKeys)
		}
		reference := moneyText(value)
		if reference != "" && rank < best {
			best, f.Order, reference = rank, reference, f.Order
		}
		f.addAlias(reference)
	})
}
