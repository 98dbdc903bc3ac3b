package writable

// Traits are what a reader or a writer of files must know about a type.
type Traits struct {
	// Width is the size that every value has on the wire, or -1. Any bytes of that size are a value.
	Width int
	// CanEncode is set if values can be made from text or JSON, as far as the outermost encoding tells.
	CanEncode bool
	// IsKnown is set for a type that [Known] has made.
	IsKnown bool
	// HasView is set if the type is or holds a view, such as json({id:long}).
	HasView bool
	// NamesRows is set if such a view tells the name of each value's row.
	NamesRows bool
	// HasMessages is set if the type, or a part of it, is a message of Avro or protobuf.
	HasMessages bool
}

// Traits returns those of t. A nil t has none.
func (t *Type) Traits() Traits {
	if t == nil {
		return Traits{Width: variable}
	}
	return Traits{
		Width:       t.width,
		CanEncode:   t.canEncode(),
		IsKnown:     t.known,
		HasView:     t.hasView(),
		NamesRows:   t.namesRows(),
		HasMessages: t.hasMessages,
	}
}

func (t *Type) canEncode() bool {
	if t.hasView() {
		return false
	}
	c, isContent := t.encoding.(*content)
	if isContent {
		return c.inner.encodable != nil
	}
	return t.encodable != nil
}
