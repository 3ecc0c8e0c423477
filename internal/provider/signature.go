package provider

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// The ways in which Verify fails. Their text, and that of the errors that wrap
// them, repeats nothing from the request and is safe to answer with.
var (
	ErrMissingSignature = errors.New("missing signature")
	ErrWrongSignature   = errors.New("wrong signature")
	ErrExpiredSignature = errors.New("expired signature")
)

var errNoMatch = fmt.Errorf("%w: it matches none of this source's secrets", ErrWrongSignature)

// key is one secret, ready for use: an HMAC key or a public key.
type key struct {
	shared []byte
	public ed25519.PublicKey
}

// Verify checks that body is signed with one of the source's secrets and, where the
// provider signs a timestamp, that it is within the tolerance of now.
func (s *Sender) Verify(h http.Header, body []byte, now time.Time) error {
	return s.kind.verify(s, h, body, now)
}

// Sign adds to h the signature headers that the provider would send with body.
func (s *Sender) Sign(h http.Header, body []byte, secret string, now time.Time) error {
	if secret == "" {
		return errors.New("there is no secret to sign with")
	}
	return s.kind.sign(s, h, body, secret, now)
}

func missing(header string) error {
	return fmt.Errorf("%w: the request has no %s header", ErrMissingSignature, header)
}

func malformed(header, shape string) error {
	return fmt.Errorf("%w: the %s header should be %s", ErrWrongSignature, header, shape)
}

func mac(algorithm func() hash.Hash, key []byte, prefix string, body []byte) []byte {
	m := hmac.New(algorithm, key)
	_, _ = io.WriteString(m, prefix) // a hash never fails
	m.Write(body)
	return m.Sum(nil)
}

func hexMAC(secret, prefix string, body []byte) string {
	return hex.EncodeToString(mac(sha256.New, []byte(secret), prefix, body))
}

// match looks for any secret's HMAC of prefix+body among the signatures offered.
// The body is hashed once for each secret, however many signatures there are.
func (s *Sender) match(algorithm func() hash.Hash, prefix string, body []byte, offered ...[]byte) error {
	for _, k := range s.keys {
		if k.shared == nil {
			continue
		}
		want := mac(algorithm, k.shared, prefix, body)
		for _, signature := range offered {
			if hmac.Equal(want, signature) {
				return nil
			}
		}
	}
	return errNoMatch
}

// fresh tests a signed timestamp. Callers match the signature first, so that "expired"
// always means a real sender and a clock or a delay, never a stranger.
func (s *Sender) fresh(timestamp string, now time.Time) error {
	seconds, err := strconv.ParseInt(timestamp, 10, 40)
	if err != nil {
		return fmt.Errorf("%w: its timestamp is not a Unix time in seconds", ErrWrongSignature)
	}
	age := now.Sub(time.Unix(seconds, 0))
	if age.Abs() <= s.spec.Tolerance {
		return nil
	}
	side := "behind"
	if age < 0 {
		side = "ahead of"
	}
	return fmt.Errorf("%w: its timestamp is %s %s this server's clock, and the tolerance is %s",
		ErrExpiredSignature, age.Abs().Round(time.Second), side, s.spec.Tolerance)
}

// stamped is a header that lists a timestamp and hex signatures as key=value pairs.
type stamped struct {
	header, separator, timeKey, signatureKey string
	joint                                    string // stands between the timestamp and the body in the signed bytes
}

func (f stamped) verify(s *Sender, h http.Header, body []byte, now time.Time) error {
	value := h.Get(f.header)
	if value == "" {
		return missing(f.header)
	}
	var timestamp string
	offered := make([][]byte, 0, 2)
	for pair := range strings.SplitSeq(value, f.separator) {
		switch name, text, _ := strings.Cut(strings.TrimSpace(pair), "="); name {
		case f.timeKey:
			timestamp = text
		case f.signatureKey:
			offered = append(offered, fromHex(text))
		}
	}
	if timestamp == "" || len(offered) == 0 {
		return malformed(f.header, f.format("TIMESTAMP", "SIGNATURE"))
	}
	if err := s.match(sha256.New, timestamp+f.joint, body, offered...); err != nil {
		return err
	}
	return s.fresh(timestamp, now)
}

func (f stamped) sign(_ *Sender, h http.Header, body []byte, secret string, now time.Time) error {
	timestamp := unixText(now)
	h.Set(f.header, f.format(timestamp, hexMAC(secret, timestamp+f.joint, body)))
	return nil
}

func (f stamped) format(timestamp, signature string) string {
	return f.timeKey + "=" + timestamp + f.separator + f.signatureKey + "=" + signature
}

func unixText(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }

// fromHex returns nil, which matches nothing, for text that is not hex.
func fromHex(text string) []byte {
	decoded, err := hex.DecodeString(text)
	if err != nil {
		return nil
	}
	return decoded
}

// fromBase64 takes either alphabet, padded or not, and returns nil for anything else.
func fromBase64(text string) []byte {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	return decoded
}
