package writable

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/seqtool/seqtool/internal/jsonwalk"
	"github.com/seqtool/seqtool/writable/datum"
)

// Known returns the type of another system's class, for a [Catalog]. Layouts spell it by its class name.
//
// Knowing a class never makes a file unreadable: a value that does not fit, or that
// would not encode to the same bytes, is carried as it is. In JSON a bare string
// stands for the wire bytes, as for an unknown class, so a string is {"value":"..."}.
// hash, if it is not nil, returns Java's hashCode of a value that fits.
func Known(class string, layout *Type, hash func(wire []byte) int32) *Type {
	t := NewType(class, class, known{layout})
	t.known, t.sorter = true, layout.sorter
	t.carries = func(error) bool { return true }
	if hash != nil {
		t.hash = func(wire []byte) (int32, error) {
			if err := t.Fits(wire); err != nil {
				return 0, err
			}
			return hash(wire), nil
		}
	}
	return t
}

type known struct{ layout *Type }

// errUnfitClass lets a map that holds such a value be carried whole.
var errUnfitClass = errors.New("a value does not fit its class")

func (k known) Shape() *datum.Shape { return k.layout.shape }
func (k known) TakesAll() bool      { return k.layout.takesAll() }

func (k known) Decode(d *Decoder, wire []byte) (int, error) {
	if k.layout.shape.Kind == datum.String && !isUnicode(k.layout, d, wire) {
		return 0, errNotUnicode
	}
	exact := d.exact
	d.exact = true
	size, err := d.Part(k.layout, wire)
	d.exact = exact
	return size, err
}

// errNotUnicode has such a string carried whole. JSON would show its
// content as {"base64":"..."}, which for a known class means all of its bytes.
var errNotUnicode = errors.New("the string is not Unicode")

// isUnicode leaves other faults for decoding to report.
func isUnicode(layout *Type, d *Decoder, wire []byte) bool {
	probe := &unicodeProbe{isValid: true}
	sink, checking := d.Sink, d.checking
	d.Sink, d.checking = probe, false
	_, _ = d.Part(layout, wire)
	d.Sink, d.checking = sink, checking
	return probe.isValid
}

type unicodeProbe struct {
	datum.Discard
	isValid bool
}

func (p *unicodeProbe) String(v []byte)    { p.isValid = utf8.Valid(v) }
func (p *unicodeProbe) Opaque(_, _ []byte) { p.isValid = false }

func (k known) Encode(e *Encoder, dst []byte) ([]byte, error) { return e.Part(k.layout, dst) }

func unfit(t *Type, err error) error {
	if !t.known {
		return err
	}
	return fmt.Errorf("%w, %s: %w", errUnfitClass, t.class, err)
}

// holdsAnyBytes reports whether [Type.Check] passes everything.
func (t *Type) holdsAnyBytes() bool { return t.fast == fastOpaque || t.known && t.carries != nil }

func (t *Type) isBoxed() bool {
	return t.known && t.shape.IsScalar() && t.shape.Kind >= datum.String // the kinds that JSON has as strings
}

// isWireBytes reports whether the JSON of a known class is its bytes in base64.
func (t *Type) isWireBytes(json []byte) bool {
	switch string(json) {
	case `"NaN"`, `"Infinity"`, `"-Infinity"`:
		return t.shape.Kind != datum.Float
	}
	return len(json) > 0 && json[0] == '"'
}

func unbox(json []byte) []byte {
	value, _, err := jsonwalk.Pair(json, "value", "value")
	if err != nil || value == nil {
		return json
	}
	return value
}
