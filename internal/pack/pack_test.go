package pack

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyBytesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(dictionary1Text)).Draw(t, "from")
		known := dictionary1Text[from:rapid.IntRange(from, len(dictionary1Text)).Draw(t, "to")]
		headers := rapid.SliceOf(rapid.Byte()).Draw(t, "headers")
		body := bytes.Join(rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 0, 4).Draw(t, "pieces"), known)
		gotHeaders, gotBody, err := Unpack(Pack(headers, body))
		if err != nil || !bytes.Equal(gotHeaders, headers) || !bytes.Equal(gotBody, body) || gotBody == nil {
			t.Fatalf("got %q and %q: %v", gotHeaders, gotBody, err)
		}
	})
}

func TestOnlyWhatIsSmallIsPacked(t *testing.T) {
	body := bytes.Repeat(dictionary1Text, 5)[:MaxSize]
	if _, got, err := Unpack(Pack(nil, body)); err != nil || !bytes.Equal(got, body) {
		t.Errorf("the largest body did not come back: %v", err)
	}
	if Pack([]byte("a"), body) != nil {
		t.Error("one byte more was packed")
	}
}

func TestACutRowIsDamaged(t *testing.T) {
	packed := Pack([]byte("A: b\n"), []byte(`{"object": "charge", "amount_captured": 5}`))
	for size := range packed {
		if _, _, err := Unpack(packed[:size]); !errors.Is(err, ErrDamaged) {
			t.Errorf("the first %d bytes gave %v", size, err)
		}
	}
}

func TestWhatWasStoredStillOpens(t *testing.T) {
	if sum := sha256.Sum256(dictionary1Text); hex.EncodeToString(sum[:8]) != "c722238ce313ebcd" {
		t.Errorf("the dictionary has changed (%x), and stored bodies would open as other bytes", sum[:8])
	}
	stored, _ := hex.DecodeString("0118595ecb003a7d0c00316a7e0c41c615000708310a7d")
	headers, body, err := Unpack(stored)
	if want := "{\n  \"id\": \"evt_1\",\n  \"object\": \"event\",\n  \"pending_webhooks\": 1\n}"; err != nil || string(headers) != "Cache-Control: no-cache\n" || string(body) != want {
		t.Errorf("got %q and %q: %v", headers, body, err)
	}
}
