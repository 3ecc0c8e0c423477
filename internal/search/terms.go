package search

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/payload"
)

var (
	// labelled matches what people put before a reference, as in "Order no. 1042" or "sha256:…".
	labelled = regexp.MustCompile(`(?i)^(?:mailto:|sha-?256[:=\s]|(?:order|invoice|receipt|customer|payment|charge|event)(?:\s+(?:number|no\.?|id))?[\s:#])`)
	bodyHash = regexp.MustCompile(`(?i)\b[0-9a-f]{64}\b`)
	address  = regexp.MustCompile(`[^\s<>()"',;:]+@[^\s<>()"',;:]+`)
)

// Parse turns whatever was pasted into search terms, of which an event need have only one. Each way of reading the
// text adds a term: a wrong reading finds nothing, so there is no need to choose. It is nil only for blank text.
func Parse(query string) []int64 {
	query = strings.TrimSpace(query)
	if query == "" {
		return nil
	}
	query = payload.AsStored(query)
	bare := strings.Trim(query, `"'<>()[]“”‘’.,;`+"`")
	// Event ids and entities are indexed as they came; everything else in its normal form.
	terms := []int64{ledger.Term(query), Term(query), Term(bare), Term(labelled.ReplaceAllString(bare, "")), Term(address.FindString(bare))}
	plain := norm.NFKC.String(query) // Wide digits and narrow spaces become ordinary ones.
	terms = append(terms, Term(plain), NameTerm(bare))
	for _, word := range referencesIn(plain) {
		terms = append(terms, Term(word))
	}
	for _, sender := range namedSender.FindAllStringSubmatch(plain, maxReferences) {
		terms = append(terms, NameTerm(sender[1]))
	}
	terms = append(terms, cardTerms(plain)...)
	for _, spelling := range []string{plain, Normalize(labelled.ReplaceAllString(bare, ""))} { // The second joins a hash that was wrapped.
		for _, text := range bodyHash.FindAllString(spelling, maxReferences) {
			hash, _ := hex.DecodeString(text) // The pattern allows nothing else.
			terms = append(terms, ledger.HashTerms(hash)...)
		}
	}
	slices.Sort(terms)
	return slices.DeleteFunc(slices.Compact(terms), func(t int64) bool { return t == 0 })
}

// Normalize drops what does not matter in a reference: case, spaces of every kind, and a leading #.
func Normalize(word string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if r <= ' ' || r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, word), "#")
}

// Term is the search term of a reference, and 0 for none.
func Term(word string) int64 {
	if word = Normalize(word); word == "" {
		return 0
	}
	return ledger.Term(word)
}

// NameTerm is the search term of a person's name, without its accents, case, spaces or punctuation. It is 0 for none.
func NameTerm(name string) int64 {
	letters := strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
	if letters == "" {
		return 0
	}
	return ledger.Term("name " + letters)
}

// CardTerm leaves the currency out, as people do.
func CardTerm(last4 string, amount money.Amount) int64 {
	if last4 == "" || amount == 0 {
		return 0
	}
	return ledger.Term("card " + last4 + " " + strconv.FormatInt(int64(amount), 10))
}

// AppendCardTerms adds each ending with each amount that a statement may show for the fact, zeros included.
func AppendCardTerms(terms []int64, fact *money.Fact) []int64 {
	for _, last4 := range [...]string{fact.Last4, fact.WalletLast4} {
		terms = append(terms, CardTerm(last4, fact.Amount), CardTerm(last4, fact.StatementAmount), CardTerm(last4, fact.Refunded))
	}
	return terms
}

// appendFactTerms adds every term by which a fact's event is to be found, repeats and zeros included.
func appendFactTerms(terms []int64, fact *money.Fact) []int64 {
	terms = append(AppendCardTerms(terms, fact), NameTerm(fact.Name))
	for _, word := range [...]string{fact.ID, fact.Customer, fact.Email, fact.Payment, fact.Purchase, fact.Invoice, fact.InvoiceNumber, fact.Order} {
		terms = append(terms, Term(word))
	}
	for _, alias := range fact.Aliases {
		terms = append(terms, Term(alias))
	}
	for i := range fact.Parts {
		part := &fact.Parts[i]
		if fact.Kind == money.Transaction {
			terms = append(terms, CardTerm(part.Last4, fact.Amount))
		} else {
			terms = appendFactTerms(terms, part)
		}
	}
	return terms
}
