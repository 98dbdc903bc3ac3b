package writable

import (
	"errors"
	"unicode/utf16"
	"unicode/utf8"
)

// Java's two older string encodings write each UTF-16 unit as if it were a
// character, so a character above U+FFFF takes six bytes. writeUTF also writes
// NUL as c0 80.

// appendString appends the wire form of a string type.
func (t *Type) appendString(dst, s []byte) ([]byte, error) {
	if t.kind == textKind {
		return t.appendPayload(dst, s)
	}
	if !utf8.Valid(s) {
		return dst, errors.New(t.name + " holds only valid UTF-8 text")
	}
	start := len(dst)
	return t.sealPayload(t.appendJavaUTF(dst, s), start)
}

func (t *Type) appendJavaUTF(dst, s []byte) []byte {
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		switch {
		case r == 0 && t.kind == utfKind:
			dst = append(dst, 0xc0, 0x80)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			dst = appendSurrogate(appendSurrogate(dst, high), low)
		default:
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}

func appendSurrogate(dst []byte, r rune) []byte {
	return append(dst, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
}

// appendUTF8 appends the payload of a string type as UTF-8. It keeps bytes
// that make no character.
func (t *Type) appendUTF8(dst, payload []byte) []byte {
	if t.kind == textKind || utf8.Valid(payload) {
		return append(dst, payload...)
	}
	for p := payload; len(p) > 0; {
		switch {
		case len(p) >= 2 && p[0] == 0xc0 && p[1] == 0x80:
			dst, p = append(dst, 0), p[2:]
		case len(p) >= 6 && isSurrogate(p, 0xa0) && isSurrogate(p[3:], 0xb0):
			dst, p = utf8.AppendRune(dst, utf16.DecodeRune(surrogate(p), surrogate(p[3:]))), p[6:]
		default:
			dst, p = append(dst, p[0]), p[1:]
		}
	}
	return dst
}

func isSurrogate(p []byte, half byte) bool {
	return p[0] == 0xed && p[1]&0xf0 == half && p[2]&0xc0 == 0x80
}

func surrogate(p []byte) rune { return 0xd000 | rune(p[1]&0x3f)<<6 | rune(p[2]&0x3f) }

// isUnicode reports whether a string payload becomes valid UTF-8 that encodes
// back to the same payload.
func (t *Type) isUnicode(payload []byte) bool {
	if t.kind == textKind {
		return utf8.Valid(payload)
	}
	var decoded, encoded [256]byte
	s := t.appendUTF8(decoded[:0], payload)
	return utf8.Valid(s) && string(t.appendJavaUTF(encoded[:0], s)) == string(payload)
}
