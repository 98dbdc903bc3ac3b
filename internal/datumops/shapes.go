// Package datumops works on the values that package datum describes.
//
// Text and JSON are each written once, here, as a sink and a source. [Copy] leads from any source to any sink,
// a [Value] holds one value between them, and [Unite] finds the shape that holds two others.
// The arithmetic of decimals and times is here too.
package datumops

import "github.com/seqtool/seqtool/writable/datum"

// IsNumber reports whether the values that are not null are integers, floats or decimals.
func IsNumber(s *datum.Shape) bool {
	kind := s.Required().Kind
	return kind == datum.Int || kind == datum.Float || kind == datum.Decimal
}

// MayBeEmpty reports whether a value can print as nothing. Otherwise a blank cell stands for null.
func MayBeEmpty(s *datum.Shape) bool {
	return s.Kind == datum.String || s.Kind == datum.Bytes && s.Style != datum.UUID
}

// IsFixed reports whether the outermost form of a value is always the same.
func IsFixed(s *datum.Shape) bool {
	return s.Kind != datum.Dynamic && s.Kind != datum.Union && !s.Irregular
}
