package writable

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A TypedBytesWritable is a BytesWritable that holds a type code and a body.
// As JSON it is {"int":1} or {"vector":[{"string":"a"}]}. The codes that
// applications define are named by number: {"100":"<base64>"}.

const (
	typedBytes  = 0
	typedString = 7
	typedVector = 8  // i32 count, items
	typedList   = 9  // items, typedEnd
	typedMap    = 10 // i32 count, pairs
	typedEnd    = 255

	firstCustomCode, lastCustomCode = 50, 200
)

var (
	typedNames  = []string{"bytes", "byte", "bool", "int", "long", "float", "double", "string", "vector", "list", "map"}
	typedBodies = []*Type{BytesType, ByteType, BoolType, IntType, LongType, FloatType, DoubleType, BytesType}
)

// typedBody returns the wire form of a code that is no container, or nil.
func typedBody(code byte) *Type {
	switch {
	case int(code) < len(typedBodies):
		return typedBodies[code]
	case code >= firstCustomCode && code <= lastCustomCode:
		return BytesType
	}
	return nil
}

// measureTypedWritable lets a payload that is not typed bytes pass as bytes.
func measureTypedWritable(wire []byte, depth int) (int, *FitError) {
	size, err := typedType.measurePayload(wire)
	if err != nil {
		return 0, err
	}
	if _, err := measureTyped(wire[4:size], depth); err != nil && errors.Is(err, errTooDeep) {
		return 0, err
	}
	return size, nil
}

func isTyped(payload []byte) bool {
	size, err := measureTyped(payload, 0)
	return err == nil && size == len(payload)
}

func measureTyped(data []byte, depth int) (int, *FitError) {
	if depth > maxDepth {
		return 0, &FitError{Err: errTooDeep}
	}
	if len(data) == 0 {
		return 0, misfit("the data ends before a type code")
	}
	code, at, items := data[0], 1, 0
	switch code {
	case typedList:
	case typedVector, typedMap:
		count, size, err := IntType.measureCount(data[1:])
		if err != nil {
			return 0, err
		}
		if at, items = 1+size, count; code == typedMap {
			items *= 2
		}
	default:
		body := typedBody(code)
		if body == nil {
			return 0, misfit("unknown type code %d", code)
		}
		size, err := body.measure(data[1:], depth)
		return 1 + size, err
	}
	for i := 0; i < items || code == typedList; i++ {
		if code == typedList && at < len(data) && data[at] == typedEnd {
			return at + 1, nil
		}
		size, err := measureTyped(data[at:], depth+1)
		if err != nil {
			return 0, err
		}
		at += size
	}
	return at, nil
}

// appendTypedItems prints a vector or a list, which data starts with.
func appendTypedItems(dst, data []byte, separator string, item itemPrinter) (out, rest []byte) {
	dst = append(dst, '[')
	if data[0] == typedVector {
		count, data := IntType.cutInt(data[1:])
		for i := range int(count) {
			dst, data = item(separate(dst, i, separator), data)
		}
		return append(dst, ']'), data
	}
	data = data[1:]
	for i := 0; data[0] != typedEnd; i++ {
		dst, data = item(separate(dst, i, separator), data)
	}
	return append(dst, ']'), data[1:]
}

func appendTypedText(dst, data []byte) (out, rest []byte) {
	switch code := data[0]; {
	case code == typedVector || code == typedList:
		return appendTypedItems(dst, data, ", ", appendTypedText)
	case code == typedMap:
		count, data := IntType.cutInt(data[1:])
		return appendEntriesText(dst, data, int(count), appendTypedText)
	case code == typedString:
		s, rest := BytesType.cutPayload(data[1:])
		return append(dst, s...), rest
	case code == typedBytes || code >= firstCustomCode:
		b, rest := BytesType.cutPayload(data[1:])
		return hex.AppendEncode(dst, b), rest
	default:
		return typedBody(code).appendText(dst, data[1:])
	}
}

func appendTypedJSON(dst, data []byte) (out, rest []byte) {
	code := data[0]
	if dst = append(dst, '{'); code >= firstCustomCode {
		dst = appendNumberName(dst, int(code))
	} else {
		dst = appendName(dst, typedNames[code])
	}
	switch code {
	case typedVector, typedList:
		dst, rest = appendTypedItems(dst, data, ",", appendTypedJSON)
	case typedMap:
		count, data := IntType.cutInt(data[1:])
		dst, rest = appendEntriesJSON(dst, data, int(count), appendTypedJSON)
	case typedString:
		data, rest = BytesType.cutPayload(data[1:])
		dst = TextType.appendJSONString(dst, data)
	default:
		dst, rest = typedBody(code).appendJSON(dst, data[1:])
	}
	return append(dst, '}'), rest
}

func typedFromJSON(dst, json []byte, depth int) ([]byte, error) {
	if depth > maxDepth {
		return dst, errTooDeep
	}
	name, value, err := soleMember(json)
	if err != nil {
		return dst, err
	}
	code := slices.Index(typedNames, name)
	if code < 0 {
		if code, _ = strconv.Atoi(name); code < firstCustomCode || code > lastCustomCode {
			return dst, fmt.Errorf("typed bytes have no type %q", clip([]byte(name)))
		}
	}
	dst = append(dst, byte(code))
	item := func(dst, json []byte) ([]byte, error) { return typedFromJSON(dst, json, depth+1) }
	switch code {
	case typedVector:
		return countedFromJSON(dst, value, IntType, item)
	case typedList:
		dst, _, err = itemsFromJSON(dst, value, item)
		return append(dst, typedEnd), err
	case typedMap:
		return entriesFromJSON(dst, value, item)
	case typedString:
		start := len(dst)
		if dst, err = TextType.payloadFromJSON(dst, value, depth); err != nil {
			return dst, err
		}
		return BytesType.sealPayload(dst, start)
	}
	return typedBody(byte(code)).fromJSON(dst, value, depth)
}
