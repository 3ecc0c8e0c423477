package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

// The demo's sources.
const (
	billing  = "billing"
	store    = "store"
	licences = "licences"
	code     = "code"
)

// message is one webhook.
type message struct {
	source, id string
	happened   time.Time // when its event took place at the provider
	arrives    time.Time
	repeat     bool // an earlier message has the same event
	header     http.Header
	body       []byte
}

// again is the same message, sent once more a while later.
func (m message) again(after time.Duration) message {
	m.arrives, m.repeat = m.arrives.Add(after), true
	return m
}

func newMessage(source, id string, at time.Time, body string) message {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(body)); err != nil {
		panic(fmt.Sprintf("a demo event is not JSON: %v: %s", err, body)) // the templates are constants
	}
	return message{
		source: source, id: id, happened: at, arrives: at.Add(400 * time.Millisecond),
		header: http.Header{"Content-Type": {"application/json"}}, body: compact.Bytes(),
	}
}

// world invents the business's events. It is not safe for concurrent use.
type world struct {
	*rand.Rand
	serial int
}

func newWorld() *world {
	return &world{Rand: rand.New(rand.NewPCG(20, 26)), serial: 10_400} //nolint:gosec // the same week each time is the point
}

func (w *world) next() int {
	w.serial++
	return w.serial
}

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

// within returns a length of time up to most.
func (w *world) within(most time.Duration) time.Duration { return time.Duration(w.Int64N(int64(most))) }

func oneOf[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

const (
	lowerCase = "0123456789abcdefghjkmnpqrstvwxyz"
	mixedCase = lowerCase + "ABCDEFGHJKLMNPQRSTUVWXYZ"
)

func (w *world) letters(alphabet string, count int) string {
	text := make([]byte, count)
	for i := range text {
		text[i] = alphabet[w.IntN(len(alphabet))]
	}
	return string(text)
}

func (w *world) uuid() string {
	digits := w.letters(lowerCase[:16], 30)
	return fmt.Sprintf("%s-%s-4%s-a%s-%s", digits[:8], digits[8:12], digits[12:15], digits[15:18], digits[18:])
}

// person is a customer, whose ids and card follow from their name.
type person struct {
	first, last, email string
	brand, last4       string
	stripeID, paddleID string
	shopifyID          int64
}

func (p person) name() string { return p.first + " " + p.last }

func personNamed(first, last string) person {
	var seed [32]byte
	copy(seed[:], first+" "+last)
	own := &world{Rand: rand.New(rand.NewChaCha8(seed))} //nolint:gosec // not a secret
	return person{
		first: first, last: last, email: strings.ToLower(first + "." + last + "@example.com"),
		brand: oneOf(own, "visa", "visa", "mastercard", "amex"), last4: own.letters(lowerCase[:10], 4),
		stripeID: "cus_" + own.letters(mixedCase, 14), paddleID: "ctm_01" + own.letters(lowerCase, 24),
		shopifyID: 7_000_000_000_000 + own.Int64N(1e12),
	}
}

var (
	firstNames = strings.Fields(`Aiko Amir Anna Ben Carla Chen Dana Diego Elif Emma Farah Felix Grace Hana Hugo Ines Ivan Jonas
		Kofi Lars Leila Lucia Marco Mei Nadia Noah Olga Omar Pablo Rosa Ravi Sara Sven Tara Theo Uma Vera Wei Yusuf Zoe`)
	lastNames = strings.Fields(`Abara Adler Baker Berg Costa Dahl Diaz Dubois Eze Fischer Garcia Haddad Ito Jensen Khan Kim Klein
		Kowalski Lopez Meyer Moreau Nair Novak Okoye Olsen Park Patel Petrov Quinn Reyes Rossi Sato Silva Tanaka Torres Vogel Walsh Wong Yilmaz Zhang`)
)

func (w *world) somebody() person {
	return personNamed(oneOf(w, firstNames...), oneOf(w, lastNames...))
}

// price is an amount in cents.
func (w *world) price() int { return oneOf(w, 1200, 1900, 2450, 3000, 3900, 4900, 6400, 8900, 12900) }

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
