package provider

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// maxPublicSignatures bounds the work that a stranger can ask for: unlike an HMAC, each
// Ed25519 signature costs its own pass over the body.
const maxPublicSignatures = 4

// standardPrefixes start the three headers: the specification's, and Svix's own.
var standardPrefixes = []string{"Webhook-", "Svix-"}

var standard = kind{
	Facts:    Facts{Name: "standard", Title: "Standard Webhooks"},
	headers:  []string{"Webhook-Id", "Svix-Id"},
	key:      standardKey,
	verify:   verifyStandard,
	identify: identifyStandard,
	sign: func(_ *Sender, h http.Header, body []byte, secret string, now time.Time) error {
		return SignStandard(h, body, secret, now)
	},
	example: "sample.created",
	label:   func(h http.Header, d Draft) { h.Set("Webhook-Id", d.ID) },
	sample: func(d Draft) string {
		return fmt.Sprintf(`{"type":%s,"timestamp":%s,"data":{"id":%s}}`, quote(d.Type), quote(d.timestamp()), quote(d.ID))
	},
}

func standardKey(secret string) (key, error) {
	if encoded, ok := strings.CutPrefix(secret, "whpk_"); ok {
		public := fromBase64(encoded)
		if len(public) != ed25519.PublicKeySize {
			return key{}, errors.New("a public key should be whpk_ followed by 32 bytes in base64")
		}
		return key{public: public}, nil
	}
	shared := fromBase64(strings.TrimPrefix(secret, "whsec_"))
	if len(shared) == 0 || strings.HasPrefix(secret, "whsk_") {
		return key{}, errors.New("a Standard Webhooks secret should be whsec_ followed by base64, or a whpk_ public key")
	}
	return key{shared: shared}, nil
}

// standardPrefix picks one family of headers, so that the id that is verified is the id that is stored.
func standardPrefix(h http.Header) string {
	if h.Get("Webhook-Id") == "" && h.Get("Svix-Id") != "" {
		return "Svix-"
	}
	return "Webhook-"
}

func verifyStandard(s *Sender, h http.Header, body []byte, now time.Time) error {
	prefix := standardPrefix(h)
	for _, name := range []string{"Signature", "Id", "Timestamp"} {
		if h.Get(prefix+name) == "" {
			return missing(strings.ToLower(prefix + name))
		}
	}
	var shared, public [][]byte
	for entry := range strings.FieldsSeq(h.Get(prefix + "Signature")) {
		switch version, signature, _ := strings.Cut(entry, ","); {
		case version == "v1":
			shared = append(shared, fromBase64(signature))
		case version == "v1a" && len(public) < maxPublicSignatures:
			public = append(public, fromBase64(signature))
		}
	}
	if len(shared)+len(public) == 0 {
		return malformed(strings.ToLower(prefix)+"signature", "v1,SIGNATURE")
	}
	timestamp := h.Get(prefix + "Timestamp")
	signed := h.Get(prefix+"Id") + "." + timestamp + "."
	if s.match(sha256.New, signed, body, shared...) != nil && !s.matchPublic(signed, body, public) {
		return errNoMatch
	}
	return s.fresh(timestamp, now)
}

func (s *Sender) matchPublic(prefix string, body []byte, offered [][]byte) bool {
	var message []byte
	for _, k := range s.keys {
		if k.public == nil {
			continue
		}
		for _, signature := range offered {
			if message == nil {
				message = append([]byte(prefix), body...)
			}
			if ed25519.Verify(k.public, message, signature) {
				return true
			}
		}
	}
	return false
}

// SignStandard signs body by the Standard Webhooks specification, under h's webhook-id.
// If h has a svix-id, it signs under that too, for handlers that read Svix's headers.
func SignStandard(h http.Header, body []byte, secret string, now time.Time) error {
	k, err := standardKey(secret)
	switch {
	case err != nil:
		return err
	case k.shared == nil:
		return errors.New("a whpk_ public key cannot sign")
	case firstHeader(h, "Webhook-Id", "Svix-Id") == "":
		return errors.New("there is no webhook-id header to sign")
	}
	timestamp := unixText(now)
	for _, prefix := range standardPrefixes {
		if id := h.Get(prefix + "Id"); id != "" {
			signature := mac(sha256.New, k.shared, id+"."+timestamp+".", body)
			h.Set(prefix+"Timestamp", timestamp)
			h.Set(prefix+"Signature", "v1,"+base64.StdEncoding.EncodeToString(signature))
		}
	}
	return nil
}

func identifyStandard(h http.Header, doc document) Identity {
	id := Identity{EventID: h.Get(standardPrefix(h) + "Id"), Type: cmp.Or(doc.text("type"), doc.text("event_type"))}
	if id.EventID == "" {
		id.Unreadable = noIDHeader("webhook-id")
	}
	id.Phase = phaseOf(id.Type)
	return id
}
