// Package writable handles Hadoop's Writable classes without Java: their wire
// form, hashCode, sort order, text form and a lossless JSON form.
//
// A [Type] describes a class at run time, and its methods work on wire bytes.
// A [Coder] maps a Go type, which may be a plain struct, onto a Type.
// A class that this package does not know is opaque: it passes through as bytes.
//
// Integers on the wire are big-endian. A vint is Hadoop's own variable-length
// integer; see [AppendVLong].
package writable

import "strings"

type kind uint8

const (
	opaqueKind kind = iota
	nullKind
	boolKind
	intKind    // two's complement, of the type's width
	varintKind // vint
	floatKind
	textKind  // vint length, bytes
	bytesKind // i32 length, bytes
	utf8Kind  // u16 length, UTF-16 units as UTF-8: the obsolete UTF8 class
	utfKind   // the same with NUL as c0 80: DataOutput.writeUTF
	md5Kind
	recordKind
	listKind
	mapKind
	arrayKind // ArrayPrimitiveWritable
	typedKind // TypedBytesWritable
)

// A Type describes how one class is serialized. It is immutable.
type Type struct {
	class string
	name  string // how a layout spells it; empty for records and lists
	kind  kind
	width int // bytes on the wire, or variable
	bits  int // range of a number

	fields      []field // of a record
	count, elem *Type   // of a list

	// A Go record's own HashCode and AppendText, if it has them.
	hash func(wire []byte) (int32, error)
	text func(dst, wire []byte) ([]byte, error)
}

const variable = -1

type field struct {
	name string
	typ  *Type
}

const ioPackage = "org.apache.hadoop.io."

// The types of Hadoop's common classes. [Lookup] knows more.
var (
	NullType   = &Type{class: ioPackage + "NullWritable", name: "null", kind: nullKind}
	BoolType   = &Type{class: ioPackage + "BooleanWritable", name: "bool", kind: boolKind, width: 1}
	ByteType   = &Type{class: ioPackage + "ByteWritable", name: "byte", kind: intKind, width: 1, bits: 8}
	ShortType  = &Type{class: ioPackage + "ShortWritable", name: "short", kind: intKind, width: 2, bits: 16}
	IntType    = &Type{class: ioPackage + "IntWritable", name: "int", kind: intKind, width: 4, bits: 32}
	LongType   = &Type{class: ioPackage + "LongWritable", name: "long", kind: intKind, width: 8, bits: 64}
	VIntType   = &Type{class: ioPackage + "VIntWritable", name: "vint", kind: varintKind, width: variable, bits: 32}
	VLongType  = &Type{class: ioPackage + "VLongWritable", name: "vlong", kind: varintKind, width: variable, bits: 64}
	FloatType  = &Type{class: ioPackage + "FloatWritable", name: "float", kind: floatKind, width: 4, bits: 32}
	DoubleType = &Type{class: ioPackage + "DoubleWritable", name: "double", kind: floatKind, width: 8, bits: 64}
	TextType   = &Type{class: ioPackage + "Text", name: "text", kind: textKind, width: variable}
	BytesType  = &Type{class: ioPackage + "BytesWritable", name: "bytes", kind: bytesKind, width: variable}
)

var (
	rawType       = &Type{name: "raw", kind: opaqueKind, width: variable}
	utfType       = &Type{name: "utf", kind: utfKind, width: variable}
	utf8Type      = &Type{class: ioPackage + "UTF8", name: "utf8", kind: utf8Kind, width: variable}
	md5Type       = &Type{class: ioPackage + "MD5Hash", name: "md5", kind: md5Kind, width: 16}
	mapType       = &Type{class: ioPackage + "MapWritable", name: "map", kind: mapKind, width: variable}
	sortedMapType = &Type{class: ioPackage + "SortedMapWritable", name: "sortedmap", kind: mapKind, width: variable}
	arrayType     = &Type{class: ioPackage + "ArrayPrimitiveWritable", name: "array", kind: arrayKind, width: variable}
	typedType     = &Type{
		class: "org.apache.hadoop.typedbytes.TypedBytesWritable", name: "typedbytes", kind: typedKind, width: variable,
	}
	hbaseBytesType = &Type{
		class: "org.apache.hadoop.hbase.io.ImmutableBytesWritable", name: "immutablebytes", kind: bytesKind, width: variable,
	}
)

var namedTypes = []*Type{
	TextType, IntType, LongType, BytesType, NullType, VIntType, VLongType, ShortType, ByteType, BoolType,
	FloatType, DoubleType, utfType, utf8Type, md5Type, hbaseBytesType, mapType, sortedMapType, arrayType,
	typedType, rawType,
}

// Early Hadoop wrote these short names into headers.
var classAliases = map[string]*Type{"null": NullType, "long": LongType, "UTF8": utf8Type, "MD5Hash": md5Type}

// Lookup returns the type of a Java class. An unknown class is opaque.
func Lookup(class string) *Type {
	if t := typeOfClass(class); t != nil {
		return t
	}
	return rawType.WithClass(class)
}

func typeOfClass(class string) *Type {
	for _, t := range namedTypes {
		if t.class == class && class != "" {
			return t
		}
	}
	return classAliases[class]
}

func typeNamed(name string) *Type {
	for _, t := range namedTypes {
		if t.name == name {
			return t
		}
	}
	return nil
}

// Class returns the Java class name. It is empty for a layout that names none.
func (t *Type) Class() string { return t.class }

// WithClass returns a type with t's wire form and another class name.
func (t *Type) WithClass(class string) *Type {
	renamed := *t
	renamed.class = class
	return &renamed
}

// IsOpaque reports whether nothing is known of the wire form.
func (t *Type) IsOpaque() bool { return t.kind == opaqueKind }

// IsRecord reports whether t has fields.
func (t *Type) IsRecord() bool { return t.kind == recordKind }

// IsNull reports whether t is NullWritable.
func (t *Type) IsNull() bool { return t.kind == nullKind }

// IsInteger reports whether t is one of the six integer classes.
func (t *Type) IsInteger() bool { return t.kind == intKind || t.kind == varintKind }

// IsFloat reports whether t is FloatWritable or DoubleWritable.
func (t *Type) IsFloat() bool { return t.kind == floatKind }

func (t *Type) isString() bool {
	return t.kind == textKind || t.kind == utf8Kind || t.kind == utfKind
}

// Equal reports whether t and u have the same class and layout.
func (t *Type) Equal(u *Type) bool {
	return t == u || t.class == u.class && t.Layout() == u.Layout()
}

// Layout spells the wire form without the class name, for [ParseType]:
// "int", or "{empno:int,ename:utf}".
func (t *Type) Layout() string {
	switch t.kind {
	case recordKind:
		parts := make([]string, len(t.fields))
		for i, f := range t.fields {
			parts[i] = f.name + ":" + f.typ.Layout()
		}
		return "{" + strings.Join(parts, ",") + "}"
	case listKind:
		if t.count == IntType {
			return "[" + t.elem.Layout() + "]"
		}
		return t.count.name + "[" + t.elem.Layout() + "]"
	}
	return t.name
}

// String names the type for messages: its class, its layout, or both.
func (t *Type) String() string {
	switch {
	case t.class == "":
		return t.Layout()
	case t.kind == recordKind || t.kind == listKind:
		return t.class + t.Layout()
	}
	return strings.TrimPrefix(t.class, ioPackage)
}

func newRecord(class string, fields []field) *Type {
	return &Type{class: class, kind: recordKind, width: variable, fields: fields}
}

func newList(count, elem *Type) *Type {
	return &Type{kind: listKind, width: variable, count: count, elem: elem}
}
