package chain

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// sealBytes is room for the two hashes that sealing adds.
const sealBytes = 2 * len(`,"content_hash":"sha256:"`+"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef")

// Draft is a record that is fit to be sealed.
type Draft struct {
	id     string
	object []byte
}

// NewDraft checks an unsealed record, and fills in a missing id and timestamp.
func NewDraft(record []byte) (Draft, error) {
	object, f, err := split(record)
	if err != nil {
		return Draft{}, err
	}
	if !absent(f.hash.value) || !absent(f.parent.value) {
		return Draft{}, errors.New("it is sealed already; remove content_hash and parent_hash to append it anew")
	}
	// From last to first in canonical order, so that the earlier spans stay true.
	for _, m := range []member{f.timestamp, f.parent, f.id, f.hash} {
		if m.value.Kind() == 'n' {
			object = without(object, m)
		}
	}
	if absent(f.id.value) {
		f.id.value = jsontext.Value(strconv.Quote("ev_" + strings.ToLower(rand.Text())))
		object = with(object, "id", string(f.id.value))
	}
	if absent(f.timestamp.value) {
		f.timestamp.value = jsontext.Value(time.Now().UTC().Format(`"2006-01-02T15:04:05.000Z"`))
		object = with(object, "timestamp", string(f.timestamp.value))
	}
	var r Record
	if err := r.fill(f); err != nil {
		return Draft{}, err
	}
	if len(object)+sealBytes > MaxRecordBytes {
		return Draft{}, errTooLarge
	}
	return Draft{r.ID, object}, nil
}

// Drafts reads unsealed records as JSON Lines or one JSON array. It ends at the
// first error, which gives name and the line.
func Drafts(r io.Reader, name string) iter.Seq2[Draft, error] {
	return func(yield func(Draft, error) bool) {
		for e, err := range entries(r, name) {
			var draft Draft
			if err == nil {
				draft, err = NewDraft(e.raw)
				if err = cmp.Or(e.fault, err); err != nil {
					e.place.ID = label(e.raw)
					err = fmt.Errorf("%s: %w", e.place, err)
				}
			}
			if !yield(draft, err) || err != nil {
				return
			}
		}
	}
}

// seal gives the draft's line, without a line feed: the bytes that were hashed, with content_hash added last.
func (p Parts) seal(d Draft, parent Hash) ([]byte, Hash, error) {
	if d.object == nil {
		return nil, Hash{}, errors.New("a Draft must come from NewDraft or Drafts")
	}
	link := "null"
	if parent != (Hash{}) {
		link = `"` + parent.String() + `"`
	}
	unsealed := jsontext.Value(with(d.object, "parent_hash", link))
	if err := unsealed.Canonicalize(); err != nil {
		return nil, Hash{}, err
	}
	h := p.digest(unsealed)
	return with(unsealed, "content_hash", `"`+h.String()+`"`), h, nil
}
