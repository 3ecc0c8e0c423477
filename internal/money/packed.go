package money

import (
	"encoding/binary"
	"encoding/json"
	"errors"
)

// A packed fact is this byte and then: a mask of the texts that are set, each with its length; a mask of the numbers that
// are set, and those; a mask of the flags; the count of parts, and those. All integers are varints.
const packedFormat = 1

var errDamagedFact = errors.New("the stored fact is damaged")

// The places in these three lists are a stored format: add to their ends. The usual fields come first, for short masks.

func (f *Fact) texts() [25]*string {
	return [...]*string{
		(*string)(&f.Kind), &f.ID, (*string)(&f.State), &f.Customer, &f.Email, &f.Name, &f.Purchase, &f.Order, &f.Currency, &f.Brand, &f.Last4,
		&f.Card, &f.Descriptor, &f.Description, &f.Payment, &f.Invoice, &f.InvoiceNumber, &f.Reason, &f.StatementCurrency, &f.Method,
		&f.Wallet, &f.WalletLast4, &f.Subscription, &f.BankReference, (*string)(&f.Claim),
	}
}

func (f *Fact) numbers() [13]*int64 {
	return [...]*int64{
		&f.At, &f.AsOf, (*int64)(&f.Amount), (*int64)(&f.Refunded), (*int64)(&f.Uncaptured), (*int64)(&f.Total), (*int64)(&f.Authorized),
		(*int64)(&f.StatementAmount), &f.DueBy, &f.Lapses, &f.Period, &f.CancelAsked, &f.EndsAt,
	}
}

func (f *Fact) flags() [9]*bool {
	return [...]*bool{&f.Test, &f.LooseOrder, &f.Renewal, &f.Forced, &f.Reversal, &f.Inquiry, &f.Bounced, &f.Presumed, &f.ByRefund}
}

// Pack returns the fact's stored form, which is half the size of its JSON.
func (f *Fact) Pack() []byte { return f.appendTo(append(make([]byte, 0, 256), packedFormat)) }

func (f *Fact) appendTo(b []byte) []byte {
	texts, numbers, flags := f.texts(), f.numbers(), f.flags()
	b = binary.AppendUvarint(b, maskOf(texts[:]))
	for _, text := range texts {
		if *text != "" {
			b = append(binary.AppendUvarint(b, uint64(len(*text))), *text...)
		}
	}
	b = binary.AppendUvarint(b, maskOf(numbers[:]))
	for _, number := range numbers {
		if *number != 0 {
			b = binary.AppendVarint(b, *number)
		}
	}
	b = binary.AppendUvarint(binary.AppendUvarint(b, maskOf(flags[:])), uint64(len(f.Parts)))
	for i := range f.Parts {
		b = f.Parts[i].appendTo(b)
	}
	return b
}

func maskOf[T comparable](fields []*T) (mask uint64) {
	var zero T
	for i, field := range fields {
		if *field != zero {
			mask |= 1 << i
		}
	}
	return mask
}

// ReadStored reads a fact that is stored packed, or as JSON.
func ReadStored(stored []byte) (f Fact, err error) {
	if len(stored) == 0 || stored[0] != packedFormat {
		err = json.Unmarshal(stored, &f)
		return f, err
	}
	r := factReader{rest: stored[1:]}
	if r.read(&f); r.damaged || len(r.rest) > 0 {
		return Fact{}, errDamagedFact
	}
	return f, nil
}

type factReader struct {
	rest    []byte
	damaged bool
}

// read passes over the fields that a later release has added.
func (r *factReader) read(f *Fact) {
	texts, numbers := f.texts(), f.numbers()
	for i, mask := 0, r.uvarint(); mask != 0; i, mask = i+1, mask>>1 {
		if mask&1 == 1 {
			if text := r.text(); i < len(texts) {
				*texts[i] = text
			}
		}
	}
	for i, mask := 0, r.uvarint(); mask != 0; i, mask = i+1, mask>>1 {
		if mask&1 == 1 {
			number, n := binary.Varint(r.rest)
			if r.skip(n); i < len(numbers) {
				*numbers[i] = number
			}
		}
	}
	mask := r.uvarint()
	for i, flag := range f.flags() {
		*flag = mask>>i&1 == 1
	}
	for parts := r.uvarint(); parts > 0 && !r.damaged; parts-- {
		var part Fact
		r.read(&part)
		f.Parts = append(f.Parts, part)
	}
}

func (r *factReader) uvarint() uint64 {
	value, n := binary.Uvarint(r.rest)
	r.skip(n)
	return value
}

func (r *factReader) text() string {
	size := r.uvarint()
	if size > uint64(len(r.rest)) {
		r.skip(0)
		return ""
	}
	text := string(r.rest[:size])
	r.rest = r.rest[size:]
	return text
}

// skip takes a varint's length, which is not above zero if it could not be read.
func (r *factReader) skip(n int) {
	if n <= 0 {
		r.rest, r.damaged = nil, true
		return
	}
	r.rest = r.rest[n:]
}
