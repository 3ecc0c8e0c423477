package money

import (
	"encoding/json"
	"reflect"
	"testing"
)

// filled has another value in each field, so a field that Pack forgets or swaps shows.
func filled() (f Fact) {
	for i, fields := 0, reflect.ValueOf(&f).Elem(); i < fields.NumField(); i++ {
		switch field := fields.Field(i); field.Kind() {
		case reflect.String:
			field.SetString(fields.Type().Field(i).Name + " é")
		case reflect.Int64:
			field.SetInt(int64(i-20) << 40)
		case reflect.Bool:
			field.SetBool(true)
		default:
		}
	}
	return f
}

func TestEveryFieldOfAFactSurvivesBothStoredForms(t *testing.T) {
	want := filled()
	want.Parts = []Fact{filled(), {Kind: Refund, Forced: true}}
	asJSON, _ := json.Marshal(want)
	packed := want.Pack()
	for _, stored := range [][]byte{asJSON, packed} {
		if got, err := ReadStored(stored); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v: %v", got, err)
		}
	}
	for size := range packed {
		if _, err := ReadStored(packed[:size]); err == nil {
			t.Errorf("the first %d bytes were read as a fact", size)
		}
	}
}

func TestThePlacesOfPackedFieldsNeverChange(t *testing.T) {
	const stored = "\x01\xff\xff\xff\x0f\x01A\x01B\x01C\x01D\x01E\x01F\x01H\x01K\x01L\x01M\x01N\x01S\x01Q\x01R\x01G\x01I\x01J\x01O\x01P\x01T\x01U\x01V\x01W\x01X\x01Y\xff?\x06\b \"$024,.FJL\xa6\x02\x00"
	got, err := ReadStored([]byte(stored))
	var want Fact
	if err != nil || json.Unmarshal([]byte(`{"kind":"A","id":"B","state":"C","at":3,"as_of":4,"customer":"D","email":"E","name":"F","payment":"G","purchase":"H","invoice":"I","number":"J","order":"K","loose_order":true,"currency":"L","amount":16,"refunded":17,"uncaptured":18,"brand":"M","last4":"N","reason":"O","due_by":22,"lapses":23,"total":24,"authorized":25,"statement_amount":26,"statement_currency":"P","descriptor":"Q","description":"R","card":"S","method":"T","wallet":"U","wallet_last4":"V","subscription":"W","period":35,"renewal":true,"cancel_asked":37,"ends_at":38,"bank_reference":"X","inquiry":true,"claim":"Y","by_refund":true}`), &want) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v: %v", got, err)
	}
}
