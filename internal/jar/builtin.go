package jar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/jar/internal/classfile"
	"github.com/seqtool/seqtool/writable"
)

const (
	dataInput     = "java.io.DataInput"
	hadoopIO      = "org.apache.hadoop.io."
	writableUtils = hadoopIO + "WritableUtils."
)

// A site is a call of a method whose code is not followed.
type site struct {
	classfile.Ref
	hasReceiver bool
	arguments   []value
}

// argument counts the receiver too. It returns nil past the last.
func (c site) argument(i int) value {
	if i >= len(c.arguments) {
		return nil
	}
	return c.arguments[i]
}

// A builtIn does what a method does. A result of nil is unknown.
type builtIn func(m *machine, s *state, c site) (value, error)

// helpers has the type that each method reads, by its class and name.
var helpers = func() map[string]*writable.Type {
	orNull := func(t *writable.Type) *writable.Type {
		t, _ = writable.OrMinusOne(writable.Extent{Prefix: writable.IntType}.Sized(t)) // it starts with a length
		return t
	}
	listOf := func(t *writable.Type) *writable.Type {
		t, _ = writable.Extent{Prefix: writable.IntType}.List(nil, t) // its elements have a length
		return t
	}
	compressedStrings, _ := writable.OrMinusOne(listOf(orNull(writable.Gzipped(charsType))))
	types := map[string]*writable.Type{
		writableUtils + "readString":                       orNull(charsType),
		writableUtils + "readStringArray":                  listOf(orNull(charsType)),
		writableUtils + "readCompressedString":             orNull(writable.Gzipped(charsType)),
		writableUtils + "readCompressedByteArray":          orNull(writable.Gzipped(blobType)),
		writableUtils + "skipCompressedByteArray":          orNull(blobType),
		writableUtils + "readCompressedStringArray":        compressedStrings,
		"org.apache.hadoop.hbase.util.Bytes.readByteArray": writable.Extent{Prefix: writable.VIntType}.Sized(blobType),
	}
	for class, words := range map[string]map[string]string{
		dataInput + ".": {
			"readBoolean": "bool", "readByte": "byte", "readUnsignedByte": "ubyte", "readShort": "short", "readUnsignedShort": "ushort",
			"readChar": "ushort", "readInt": "int", "readLong": "long", "readFloat": "float", "readDouble": "double", "readUTF": "utf",
		},
		"java.io.DataInputStream.": {"readUTF": "utf"},
		writableUtils:              {"readVInt": "vint", "readVIntInRange": "vint", "readVLong": "vlong", "readEnum": "text", "readStringSafely": "text"},
		hadoopIO + "Text.":         {"readString": "text", "skip": "text"},
		hadoopIO + "UTF8.":         {"readString": "utf8", "skip": "utf8"},
		hadoopIO + "MD5Hash.":      {"read": "md5"},
		"org.apache.mahout.math.Varint.": {
			"readUnsignedVarInt": "uvarint", "readUnsignedVarLong": "uvarlong", "readSignedVarInt": "svarint", "readSignedVarLong": "svarlong",
		},
	} {
		for name, word := range words {
			types[class+name] = writable.Named(word)
		}
	}
	return types
}()

// builtInClasses has the readFields of Hadoop's classes that are made to be extended, and builtInMethods all else by class and name.
var builtInClasses, builtInMethods map[string]builtIn

func init() {
	builtInClasses = map[string]builtIn{
		hadoopIO + "ArrayWritable":     readArrayWritable,
		hadoopIO + "GenericWritable":   readGenericWritable,
		hadoopIO + "VersionedWritable": readVersion,
	}
	builtInMethods = map[string]builtIn{
		dataInput + ".readFully":                             readFully,
		dataInput + ".skipBytes":                             skip,
		writableUtils + "skipFully":                          skip,
		hadoopIO + "Text.readWithKnownLength":                readKnownLength,
		hadoopIO + "Text.decode":                             newString,
		hadoopIO + "ObjectWritable.readObject":               readObject,
		hadoopIO + "ArrayWritable.<init>":                    keep(valueClassKey),
		hadoopIO + "WritableFactories.newInstance":           newInstance,
		"org.apache.hadoop.util.ReflectionUtils.newInstance": newInstance,
		"org.apache.hadoop.hbase.util.Bytes.toString":        newString,
		"java.lang.Class.newInstance":                        newInstance,
		"java.lang.reflect.Constructor.newInstance":          newInstance,
		"java.lang.Class.getConstructor":                     constructorOf,
		"java.lang.Class.getDeclaredConstructor":             constructorOf,
		"java.lang.Class.asSubclass":                         identity,
		"java.lang.Class.desiredAssertionStatus":             func(*machine, *state, site) (value, error) { return constant(0), nil },
		"java.lang.Object.<init>":                            func(*machine, *state, site) (value, error) { return nil, nil },
		"java.lang.Enum.<init>":                              newEnum,
		"java.lang.Enum.ordinal":                             fetch(ordinalKey),
		"java.lang.Enum.equals":                              sameEnums,
		hadoopIO + "Text.readFields":                         readText,
		"java.lang.Enum.compareTo":                           compareEnums,
		"java.lang.String.<init>":                            newString,
		"java.lang.Float.intBitsToFloat":                     fromBits(writable.IntType, writable.FloatType),
		"java.lang.Double.longBitsToDouble":                  fromBits(writable.LongType, writable.DoubleType),
		"java.lang.Math.toIntExact":                          identity,
		"java.nio.ByteBuffer.allocate":                       allocate,
		"java.nio.ByteBuffer.array":                          fetch(arrayKey),
		"java.nio.charset.Charset.forName":                   identity,
		"java.util.Objects.requireNonNull":                   identity,
		"com.google.common.base.Preconditions.checkNotNull":  identity,
	}
	for box, primitive := range map[string]string{"Boolean": "boolean", "Byte": "byte", "Short": "short", "Integer": "int", "Long": "long"} {
		builtInMethods["java.lang."+box+".valueOf"] = boxed
		builtInMethods["java.lang."+box+"."+primitive+"Value"] = identity
	}
}

var (
	valueKey      = fieldKey{name: "value"}
	valueClassKey = fieldKey{name: "valueClass", isFinal: true}
	arrayKey      = fieldKey{class: "java.nio.ByteBuffer", isFinal: true} // it adds nothing to a name
	ordinalKey    = fieldKey{name: "ordinal", isFinal: true}
)

func (m *machine) callBuiltIn(s *state, c site) (value, error) {
	name := c.Class + "." + c.Name
	known := m.known.Lookup(c.Class)
	stream := c.argument(0)
	if c.hasReceiver && c.Class != dataInput {
		stream = c.argument(1)
	}
	isGivenStream := stream == m.stream
	switch {
	case helpers[name] != nil && isGivenStream:
		return m.readValue(s, helpers[name]), nil
	case c.Signature == readFields && isGivenStream && builtInClasses[c.Class] != nil:
		return builtInClasses[c.Class](m, s, c)
	case c.Signature == readFields && isGivenStream && !known.IsOpaque():
		m.readKnown(s, c.argument(0), known)
		return nil, nil
	case c.Name == "read" && !c.hasReceiver && isGivenStream && known.Traits().IsKnown:
		return m.readValue(s, known), nil
	case builtInMethods[name] != nil && (isGivenStream || !holdsStream(c.arguments...)):
		return builtInMethods[name](m, s, c)
	case strings.HasPrefix(c.Class, "scala.") && scalaMethods[c.Name] != nil:
		return scalaMethods[c.Name](m, s, c)
	}
	return m.callMissing(s, c)
}

// callMissing is for a method of which nothing is known.
func (m *machine) callMissing(s *state, c site) (value, error) {
	receiver, _ := c.argument(0).(*object)
	isBox := c.hasReceiver && receiver != nil && !m.known.Lookup(c.Class).IsOpaque()
	switch {
	case !holdsStream(c.arguments...):
	case c.hasReceiver && c.Name == readFields.Name && (receiver == nil || !receiver.isNew):
		return nil, errUnknownClass(c.Ref)
	case strings.HasPrefix(c.Class, "java.") || m.class(c.Class) != nil || builtInClasses[c.Class] != nil:
		return nil, fmt.Errorf("it reads with %s.%s, for which layouts have nothing", c.Class, c.Name)
	default:
		return nil, fmt.Errorf("it reads with %s.%s, and %w", c.Class, c.Name, ErrNoClass)
	}
	switch {
	case isBox && c.Name == "get" && len(c.arguments) == 1 && s.fieldsOf(receiver)[valueKey] != nil:
		return s.fieldsOf(receiver)[valueKey], nil
	case isBox && c.Name == "set":
		s.set(receiver, valueKey, unknown())
	case c.Name == "clone" && receiver != nil && strings.HasPrefix(receiver.class, "["):
		twin := s.newObject(receiver.class)
		s.heap[twin] = s.fieldsOf(receiver)
		twin.takeIn(receiver, "")
		return twin, nil
	}
	for _, v := range c.arguments {
		if array, isObject := v.(*object); isObject && strings.HasPrefix(array.class, "[") {
			s.keepOnly(array, func(key value) bool { return !isIndex(key) })
		}
	}
	if target, isObject := c.argument(2).(*object); isObject && c.Name == "arraycopy" {
		target.takeIn(c.argument(0), "")
	}
	m.forget(s, m.changedBy(c), anyField)
	return passOver(c.Signature, c.arguments), nil
}

// changedBy returns the arguments whose fields a missing method may set: what its lambdas hold,
// and the jar's own objects if it is one that they inherit or a helper from another jar.
func (m *machine) changedBy(c site) []value {
	isOwn := func(v value) bool {
		o, isObject := v.(*object)
		return isObject && m.class(o.class) != nil
	}
	isLibrary := strings.HasPrefix(c.Class, "java.") || strings.HasPrefix(c.Class, "scala.") || strings.HasPrefix(c.Class, "org.apache.hadoop.")
	maySet := !isLibrary && c.Name != "<init>" && (!c.hasReceiver || isOwn(c.argument(0)))
	return slices.DeleteFunc(slices.Clone(c.arguments), func(v value) bool {
		o, isObject := v.(*object)
		return !isObject || o.lambda == nil && (!maySet || !isOwn(o))
	})
}

// readKnown is readFields of a class that the catalogue has.
func (m *machine) readKnown(s *state, into value, t *writable.Type) {
	v := m.readValue(s, t)
	if o, isObject := into.(*object); isObject {
		s.keepOnly(o, func(key value) bool {
			field, _ := key.(fieldKey)
			return m.known.Lookup(field.class).IsOpaque()
		})
		s.fill(o, v)
	}
}

func readObject(m *machine, s *state, c site) (value, error) {
	t := m.known.Lookup(c.Class)
	if t.IsOpaque() {
		return m.callMissing(s, c)
	}
	return m.readValue(s, t), nil
}

func readFully(m *machine, s *state, c site) (value, error) {
	count := cmp.Or(c.argument(3), s.get(c.argument(1), lengthKey{}, ""))
	return nil, m.readBytes(s, count, c.argument(1))
}

func skip(m *machine, s *state, c site) (value, error) {
	return c.argument(1), m.readBytes(s, c.argument(1), nil)
}

func readKnownLength(m *machine, s *state, c site) (value, error) {
	if err := m.readBytes(s, c.argument(2), c.argument(0)); err != nil {
		return nil, err
	}
	return newString(m, s, site{arguments: c.arguments[:1]})
}

// newString makes text of bytes that are decoded as UTF-8 or ASCII. Java's default is taken to be UTF-8.
func newString(_ *machine, _ *state, c site) (value, error) {
	charset, _ := c.argument(max(len(c.arguments)-1, 0)).(string)
	namesCharset := strings.HasSuffix(c.Type, "String;)V") || strings.HasSuffix(c.Type, "Charset;)V")
	for _, v := range c.arguments {
		eachLeaf(v, func(v value) {
			array, isObject := v.(*object)
			if isObject && (!namesCharset || slices.Contains([]string{"UTF-8", "UTF8", "US-ASCII"}, strings.ToUpper(charset))) {
				for _, r := range array.filledBy {
					r.typ = charsType
				}
			}
		})
	}
	return passOver(c.Signature, c.arguments), nil
}

func fromBits(stored, meant *writable.Type) builtIn {
	return func(_ *machine, _ *state, c site) (value, error) {
		if n, _ := c.argument(0).(number); n.isPlain() && n.mask == -1 && !n.read.isShared && n.read.typ == stored {
			n.read.typ = meant
			return unknown(n), nil
		}
		return computed(c.arguments...), nil
	}
}

func allocate(_ *machine, s *state, c site) (value, error) {
	buffer := unknown()
	s.put(buffer, arrayKey, s.newArray("[B", []value{c.argument(0)}))
	return buffer, nil
}

func identity(_ *machine, _ *state, c site) (value, error) { return c.argument(0), nil }

func boxed(_ *machine, _ *state, c site) (value, error) {
	if strings.HasPrefix(c.Type, "(L") { // it parses a string
		return unknown(c.arguments...), nil
	}
	return c.argument(0), nil
}

func keep(key fieldKey) builtIn {
	return func(_ *machine, s *state, c site) (value, error) {
		s.put(c.argument(0), key, c.argument(1))
		return nil, nil
	}
}

func fetch(key fieldKey) builtIn {
	return func(_ *machine, s *state, c site) (value, error) { return s.get(c.argument(0), key, ""), nil }
}

func newEnum(_ *machine, s *state, c site) (value, error) {
	s.put(c.argument(0), ordinalKey, c.argument(2))
	return nil, nil
}

func sameEnums(_ *machine, s *state, c site) (value, error) {
	return s.applyToBoth(c.argument(0), c.argument(1), func(a, b value) value { return s.test("=", a, b, constant(1), constant(0)) }), nil
}

// readText is the readFields that also takes a limit.
func readText(m *machine, s *state, c site) (value, error) {
	m.readKnown(s, c.argument(0), writable.TextType)
	return nil, nil
}

func compareEnums(_ *machine, s *state, c site) (value, error) {
	a, b := s.get(c.argument(0), ordinalKey, ""), s.get(c.argument(1), ordinalKey, "")
	return s.applyToBoth(a, b, func(a, b value) value { return calculate("-", false, a, b) }), nil
}

// constructorOf lets a class stand for its constructor of no arguments.
func constructorOf(_ *machine, s *state, c site) (value, error) {
	if s.get(c.argument(1), lengthKey{}, "") != constant(0) {
		return nil, nil
	}
	return c.argument(0), nil
}

func newInstance(m *machine, s *state, c site) (value, error) {
	return s.apply(c.argument(0), func(class value) value {
		if name, isKnown := class.(classfile.ClassName); isKnown {
			return m.instantiate(s, string(name))
		}
		return unknown()
	}), nil
}

// readInstance reads a new object of a class, which becomes a part of another.
func (m *machine) readInstance(s *state, class, into value) error {
	made, _ := newInstance(m, s, site{arguments: []value{class}})
	if o, isObject := into.(*object); isObject {
		o.takeIn(made, "")
	}
	return m.invoke(s, classfile.CallVirtual, classfile.Ref{Class: hadoopIO + "Writable", Signature: readFields}, []value{made, m.stream}, 0)
}

// repeat follows some code that runs a number of times.
func (m *machine) repeat(s *state, count value, round func(*state) error) error {
	start, end, err := m.generalize(s, &loop{}, round)
	if err != nil {
		return err
	}
	if end.isEnded {
		return errOnlyThrows
	}
	s.continueAs(start)
	if len(end.reads) == 0 {
		return nil
	}
	return m.readList(s, count, end.reads)
}

func readArrayWritable(m *machine, s *state, c site) (value, error) {
	class := s.get(c.argument(0), valueClassKey, "")
	return nil, m.repeat(s, m.readValue(s, writable.IntType), func(s *state) error { return m.readInstance(s, class, c.argument(0)) })
}

func readGenericWritable(m *machine, s *state, c site) (value, error) {
	tag := m.readValue(s, writable.Named("ubyte"))
	trailOf(tag).variable = "type"
	getTypes := classfile.Ref{Class: c.Class, Signature: classfile.Signature{Name: "getTypes", Type: "()[Ljava/lang/Class;"}}
	types, err := m.dispatch(s, classfile.CallVirtual, getTypes, c.arguments[:1])
	if err != nil {
		return nil, err
	}
	return nil, m.fork(s, s.element(types, tag), func(s *state, class value) error {
		holder := unknown()
		s.put(c.argument(0), fieldKey{name: "instance"}, holder)
		return m.readInstance(s, class, holder)
	})
}

func readVersion(m *machine, s *state, c site) (value, error) {
	stored := m.readValue(s, writable.ByteType)
	s.put(c.argument(0), fieldKey{name: "version"}, stored)
	getVersion := classfile.Ref{Class: c.Class, Signature: classfile.Signature{Name: "getVersion", Type: "()B"}}
	current, err := m.dispatch(s, classfile.CallVirtual, getVersion, c.arguments[:1])
	if n, _ := stored.(number); isConstant(current) {
		s.facts[n.selector] = only(current.(number).offset)
	}
	return nil, err
}
