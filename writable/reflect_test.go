package writable_test

import (
	"fmt"
	"log"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
)

// A shout is stored as Text, with a mark in front.
type shout struct{ word string }

func (s shout) AppendWritable(dst []byte) ([]byte, error) {
	return append(append(dst, byte(1+len(s.word)), '!'), s.word...), nil
}

func (s *shout) DecodeWritable(wire []byte) error {
	s.word = string(wire[2:])
	return nil
}

func TestWiderGoTypes(t *testing.T) {
	type wide struct {
		N     int
		Small uint16
		Boss  *int32
		None  *string
		Pair  [2]int8
		Hash  [2]byte
		Ages  map[string]int8
		At    time.Time `writable:"millis"`
		Bare  shout     `writable:"text"`
		Sized shout
	}
	v := wide{-1, 7, new(int32(5)), nil, [2]int8{1, 2}, [2]byte{3, 4}, map[string]int8{"b": 2, "a": 1}, time.UnixMilli(-1500).UTC(), shout{"a"}, shout{"b"}}
	want := fixture.Hex(t, "ffffffffffffffff 0007 01 00000005 00 0102 0304 00000002 0161 01 0162 02 fffffffffffffa24 022161 00000003 022162")
	coder := coderOf[wide](t)
	assert.Equal(t, want, must[[]byte](t)(coder.Append(nil, &v)))
	var back wide
	require.NoError(t, coder.Decode(want, &back))
	assert.Equal(t, v, back)
}

func TestIntegersAreCheckedForTheirRange(t *testing.T) {
	type narrow struct {
		N int `writable:"int"`
	}
	_, err := coderOf[narrow](t).Append(nil, &narrow{math.MaxInt32 + 1})
	require.ErrorContains(t, err, "2147483648 is out of the range of int")
	_, err = coderOf[narrow](t).Append(nil, &narrow{math.MinInt32})
	require.NoError(t, err)
	_, err = coderOf[uint32](t).Append(nil, new(uint32(math.MaxInt32+1)))
	require.ErrorContains(t, err, "out of the range")
	require.ErrorContains(t, coderOf[uint32](t).Decode(fixture.Hex(t, "ffffffff"), new(uint32)), "holds -1")
}

type initial string

func (i initial) AppendWritable(dst []byte) ([]byte, error) { return append(dst, i[0]), nil }

func (i *initial) DecodeWritable(wire []byte) error {
	*i = initial(wire)
	return nil
}

func TestOddContainers(t *testing.T) {
	roundTrip(t, map[initial]bool{"a": true}, "[int(raw):bool]", "00000001 00000001 61 01")
	_, err := writable.For[struct {
		None [0]int32 `writable:"vint[vint]"`
	}]()
	require.ErrorContains(t, err, "cannot be stored")
}

func TestAGoMapIsWrittenInTheOrderOfItsKeys(t *testing.T) {
	roundTrip(t, map[int8]bool{2: true, -1: true, 0: true, 1: true}, "[byte:bool]", "00000004 ff01 0001 0101 0201")
	roundTrip(t, map[uint16]bool{256: true, 2: true, 1: true, 0: true}, "[short:bool]", "00000004 000001 000101 000201 010001")
	roundTrip(t, map[float32]bool{2: true, -1: true, 1: true}, "[float:bool]", "00000003 bf80000001 3f80000001 4000000001")
}

func TestTagsOnPointersMapsAndText(t *testing.T) {
	type tagged struct {
		Rank *int32          `writable:"vint"`
		Ages map[string]int8 `writable:"vint[utf:byte]"`
		Day  string          `writable:"date"`
	}
	v := tagged{new(int32(5)), map[string]int8{"a": 1}, "1970-01-03"}
	roundTrip(t, v, "{Rank:optional(vint),Ages:vint[utf:byte],Day:date}", "01 05 01 000161 01 02")
}

func TestCodersRefuseWhatTheyCannotCarry(t *testing.T) {
	require.ErrorContains(t, coderOf[float64](t).Decode(make([]byte, 9), new(float64)), "left over")
	type stamped struct {
		At time.Time `writable:"timestamp"`
	}
	_, err := coderOf[stamped](t).Append(nil, &stamped{time.Unix(1<<60, 0)})
	require.ErrorContains(t, err, "out of the range")
}

func TestGoTypesWithNoWireForm(t *testing.T) {
	_, err := writable.For[struct{ P **int32 }]()
	require.ErrorContains(t, err, "no wire form")
	_, err = writable.For[map[bool]int32]()
	require.ErrorContains(t, err, "strings or numbers")
	_, err = writable.For[struct {
		Ages map[string]string `writable:"[text:int]"`
	}]()
	require.ErrorContains(t, err, "cannot be stored")
}

func TestAGoMapRefusesAKeyTwice(t *testing.T) {
	var m map[int8]int8
	require.ErrorContains(t, coderOf[map[int8]int8](t).Decode(fixture.Hex(t, "00000002 0102 0103"), &m), "the key 1 twice")
}

func ExampleCoder() {
	type Visit struct {
		At       time.Time `writable:"millis"`
		Port     uint16    `writable:"int"`
		Referrer *string
		Clicks   map[string]int
	}
	coder, err := writable.For[Visit]()
	if err != nil {
		log.Fatal(err)
	}
	wire, err := coder.Append(nil, &Visit{At: time.Unix(1, 0), Port: 443, Clicks: map[string]int{"buy": 2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(coder.Type().Value(wire))
	// Output: map[At:1970-01-01 00:00:01 Clicks:map[buy:2] Port:443 Referrer:<nil>] <nil>
}
