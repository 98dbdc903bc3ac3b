package compare

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/jsonwalk"
	"github.com/seqtool/seqtool/writable/datum"
)

// Each spelling starts with one of these.
const (
	tagNull byte = iota
	tagFalse
	tagTrue
	tagNumber
	tagLongNumber
	tagFloat
	tagBytes
	tagUUID
	tagOpaque
	tagUnfit
	tagDate
	tagTimestamp
	tagTimeOfDay
	tagRecord
	tagList
	tagMap
	tagEnd
)

// A speller is the sink that gives two values the same bytes just if they mean the same.
// No spelling starts another, so a run of them can be read in only one way.
type speller struct {
	out []byte
	// keepsFloats spells floats by their bits, which is faster, and right if they meet only floats.
	keepsFloats bool

	open   []group
	starts []int // in out, of the fields and the entries of the groups that are open
	names  map[*datum.Shape][]string

	parts        [][]byte
	copied, text []byte
	source       datumops.JSONSource
}

// A group is a record, a list or a map.
type group struct {
	tag    byte
	first  int // among the starts
	values int
	names  []string
}

func (s *speller) Reset(out []byte) { s.out, s.open, s.starts = out, s.open[:0], s.starts[:0] }

// start begins a value.
func (s *speller) start(tag byte) {
	if len(s.open) > 0 {
		top := &s.open[len(s.open)-1]
		if top.tag == tagMap && top.values%2 == 0 {
			s.starts = append(s.starts, len(s.out))
		}
		top.values++
	}
	s.out = append(s.out, tag)
}

func (s *speller) sized(tag byte, v []byte) {
	s.start(tag)
	s.out = append(binary.AppendUvarint(s.out, uint64(len(v))), v...)
}

func (s *speller) Null()                   { s.start(tagNull) }
func (s *speller) String(v []byte)         { s.sized(tagBytes, v) }
func (s *speller) Opaque(stored, _ []byte) { s.sized(tagOpaque, stored) }
func (s *speller) unfit(text []byte)       { s.sized(tagUnfit, text) }

func (s *speller) Bool(v bool) {
	if v {
		s.start(tagTrue)
	} else {
		s.start(tagFalse)
	}
}

func (s *speller) Bytes(shape *datum.Shape, v []byte) {
	if shape.Style == datum.UUID {
		s.sized(tagUUID, v)
	} else {
		s.String(v)
	}
}

func (s *speller) Time(shape *datum.Shape, v time.Time) {
	s.start(tagDate + byte(shape.Kind-datum.Date))
	s.out = binary.AppendUvarint(binary.AppendVarint(s.out, v.Unix()), uint64(v.Nanosecond()))
}

func (s *speller) Begin(shape *datum.Shape, _ int) {
	switch shape.Kind {
	case datum.List:
		s.begin(tagList, nil)
	case datum.Map:
		s.begin(tagMap, nil)
	default:
		s.begin(tagRecord, s.namesOf(shape))
	}
}

func (s *speller) begin(tag byte, names []string) {
	s.start(tag)
	s.open = append(s.open, group{tag: tag, first: len(s.starts), names: names})
}

// namesOf returns a record's names in lower case, except where that would make two the same.
func (s *speller) namesOf(record *datum.Shape) []string {
	names, known := s.names[record]
	if known {
		return names
	}
	copies := map[string]int{}
	for _, f := range record.Fields {
		copies[strings.ToLower(f.Name)]++
	}
	for _, f := range record.Fields {
		name := strings.ToLower(f.Name)
		if copies[name] > 1 {
			name = f.Name
		}
		names = append(names, name)
	}
	if s.names == nil {
		s.names = map[*datum.Shape][]string{}
	}
	s.names[record] = names
	return names
}

func (s *speller) Field(*datum.Field) {
	top := &s.open[len(s.open)-1]
	s.text = append(s.text[:0], top.names[len(s.starts)-top.first]...)
	s.member(s.text)
}

func (s *speller) member(name []byte) {
	s.starts = append(s.starts, len(s.out))
	s.String(name)
}

// End sorts a record's fields and a map's entries.
func (s *speller) End() {
	first := s.open[len(s.open)-1].first
	if starts := s.starts[first:]; len(starts) > 1 {
		s.copied, s.parts = append(s.copied[:0], s.out[starts[0]:]...), s.parts[:0]
		end := len(s.copied)
		for _, start := range slices.Backward(starts) {
			s.parts = append(s.parts, s.copied[start-starts[0]:end])
			end = start - starts[0]
		}
		slices.SortFunc(s.parts, bytes.Compare)
		s.out = s.out[:starts[0]]
		for _, part := range s.parts {
			s.out = append(s.out, part...)
		}
	}
	s.out, s.open, s.starts = append(s.out, tagEnd), s.open[:len(s.open)-1], s.starts[:first]
}

// JSON spells a value that has no fixed shape. One that is not strict JSON equals only the same text.
func (s *speller) JSON(v []byte) {
	v = bytes.TrimSpace(v)
	if jsontext.Value(v).IsValid() {
		_ = s.validJSON(v) // it has been checked
	} else {
		s.unfit(v)
	}
}

func (s *speller) validJSON(v []byte) (err error) {
	switch v[0] {
	case '{':
		if text := s.undecodable(v); text != nil {
			s.String(text)
			return nil
		}
		s.begin(tagRecord, nil)
		err = jsonwalk.Object(v, s.jsonMember)
		s.End()
	case '[':
		s.begin(tagList, nil)
		err = jsonwalk.Array(v, s.validJSON)
		s.End()
	case '"':
		s.text, err = jsontext.AppendUnquote(s.text[:0], v)
		s.String(s.text)
	case 'n':
		s.Null()
	case 't', 'f':
		s.Bool(v[0] == 't')
	default:
		s.numeral(v)
	}
	return err
}

// undecodable returns the text that an object stands for, if that is how JSON shows one that is not UTF-8.
func (s *speller) undecodable(object []byte) []byte {
	s.source.Reset(object)
	text, found, err := s.source.Opaque()
	if !found || err != nil || utf8.Valid(text) {
		return nil
	}
	return text
}

// jsonMember takes "entries" for a map if it is written as a MapWritable's are.
func (s *speller) jsonMember(name, value []byte) error {
	s.member(name)
	if string(name) != "entries" || value[0] != '[' || jsonwalk.Array(value, checkEntry) != nil {
		return s.validJSON(value)
	}
	s.begin(tagMap, nil)
	defer s.End()
	return jsonwalk.Array(value, func(entry []byte) error {
		key, value, _ := jsonwalk.Pair(entry, "key", "value") // it has been checked
		return cmp.Or(s.validJSON(key), s.validJSON(value))
	})
}

var errNoEntry = errors.New("it is no entry of a map")

func checkEntry(item []byte) error {
	key, value, err := jsonwalk.Pair(item, "key", "value")
	if key == nil || value == nil {
		return errNoEntry
	}
	return err
}
