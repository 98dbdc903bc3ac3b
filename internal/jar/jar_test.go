package jar_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/jar"
	"github.com/seqtool/seqtool/writable"
)

// The classes in testdata are compiled from interop/src/main/java/com/example.
const shapes = "com.example.Shapes$"

func ExamplePath_Catalog() {
	classes, _ := jar.Open("testdata")
	defer classes.Close()
	// As the Catalog of records.ReadOptions, it also describes the classes that files name.
	employee, _ := classes.Catalog(nil).ParseType("com.example.Employee")
	fmt.Println(employee.Layout())
	// Output: {empno:int,ename:utf,job:utf,mgr:int,hired:utf,sal:int,comm:int,deptno:int}
}

func open(t testing.TB, paths ...string) *jar.Path {
	p, err := jar.Open(paths...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

func TestLayouts(t *testing.T) {
	p := open(t, "testdata")
	for class, want := range map[string]string{
		"Point":      "{x:int,y:int}",
		"Nested":     "{x:int,y:int,label:text,corner:{x:int,y:int},path:ubyte[{x:int,y:int}]}",
		"Containers": "{tags:vint[text],counts:[utf:long],rows:int,columns:int,matrix:rows[columns[double]],color:3[float]}",
		"Flags":      "{version:byte,mask:short,note:optional(utf),rank:nullable(int),name:switch(version){0|1|2|3:int(chars)?},seen:long if mask&4,discount:float if version>=2}",
		"Tagged":     "{kind:byte,content:switch(kind){1:long,2:utf,0:null}}",
		"Points":     "{entries:[{x:int,y:int}]}",
		"Either":     "{type:ubyte,instance:switch(type){0:int,1:text}}",
		"Biased":     "{first:flipint,second:fliplong,stored_third:int}",
		"Changed":    "{stored_doubled:int,stored_scaled:float,stored_swapped:int,stored_hidden:bool,shown:byte,stored_size:bool,stored_sums:[int],stored_steps:[int]}",
		"Scratch":    "{first:text,second:text,city:byte(chars),street:byte(chars),left:int,top:int,ids:[long],body:int(blob),words:int(blob)}",
		"Clamped":    "{weights:[double]?}",
		"Cleans":     "{home:utf,port:int}",
		"Aliased":    "{a:optional(int)}",
		"Wrapped":    "{access:short,options:[{key:int(chars)?,value:int(chars)?}]}",
	} {
		got, err := p.Type(shapes+class, nil)
		if assert.NoError(t, err) {
			assert.Equal(t, want, got.Layout())
			assert.Equal(t, shapes+class, got.Class())
		}
	}
}

// Eclipse's compiler, ecj 3.33, tests a loop at its end, and has tables of its own for enums.
func TestEclipsesClassesAreReadAsJavacs(t *testing.T) {
	for _, class := range []string{"Containers", "Tagged"} {
		want, err := open(t, "testdata").Type(shapes+class, nil)
		require.NoError(t, err)
		got, err := open(t, "testdata/eclipse", "testdata").Type(shapes+class, nil)
		require.NoError(t, err)
		assert.Equal(t, want.Layout(), got.Layout())
	}
}

// The bytes are Java's for writeInt(-2 - Integer.MIN_VALUE), writeLong(5 ^ Long.MIN_VALUE) and writeInt(7).
func TestFlippedSigns(t *testing.T) {
	biased, err := open(t, "testdata").Type(shapes+"Biased", nil)
	require.NoError(t, err)
	const wire = "\x7f\xff\xff\xfe" + "\x80\x00\x00\x00\x00\x00\x00\x05" + "\x00\x00\x00\x07"
	text, err := biased.AppendText(nil, []byte(wire))
	require.NoError(t, err)
	assert.Equal(t, "-2,5,7", string(text))
	back, err := biased.AppendFromText(nil, text)
	require.NoError(t, err)
	assert.Equal(t, wire, string(back))
}

func TestRecordsOfOtherVersions(t *testing.T) {
	const seven, long9 = "\x00\x00\x00\x07", "\x00\x00\x00\x00\x00\x00\x00\x09"
	p := open(t, "testdata")
	for _, c := range []struct{ class, wire, want string }{ // with no want, it must fail
		{"Versioned", "\x02" + long9, `{"version":2,"id":9}`},
		{"Versioned", "\x01" + long9, ""},
		{"Flags", "\x01\x00\x00\x00\x01\xff\xff\xff\xff", `{"version":1,"mask":0,"note":null,"rank":null,"name":null}`},
		{"Flags", "\x04\x00\x00\x00\x01\xff\xff\xff\xff" + seven, ""},
		{"Grew", seven + long9, `{"x":7,"atEnd":false,"seen":9}`},
		{"Grew", seven, `{"x":7,"atEnd":true}`},
		{"Grew", seven + seven, ""},
	} {
		typ, err := p.Type(shapes+c.class, nil)
		require.NoError(t, err)
		got, err := typ.AppendJSON(nil, []byte(c.wire))
		if c.want == "" {
			assert.Error(t, err, "%s of %q", c.class, c.wire)
			continue
		}
		require.NoError(t, err)
		assert.JSONEq(t, c.want, string(got))
		back, err := typ.AppendFromJSON(nil, got)
		require.NoError(t, err)
		assert.Equal(t, c.wire, string(back))
	}
}

func TestWhatCannotBeFollowedNamesTheMethod(t *testing.T) {
	p := open(t, "testdata")
	for class, why := range map[string]string{
		"Tree": "it calls itself", "Terminated": "it reads in a loop", "Breaks": "it reads in a loop", "OffByOne": "it reads a number of things",
		"ByName": "what it reads depends on a condition", "Open": "it calls readFields on an object whose class",
		"Given": "it calls readFields on an object whose class", "Deep": "it is nested more deeply",
		"Recovers": "what it reads depends on an exception", "HeaderOnce": "what it reads depends on the record before",
		"Probes": "what it reads depends on a condition", "Setting": "what it reads depends on a condition", "CallsBack": "what it reads depends on a condition",
	} {
		_, err := p.Type(shapes+class, nil)
		require.ErrorIs(t, err, jar.ErrNoLayout)
		assert.ErrorContains(t, err, "in "+shapes+class+".readFields, "+why)
	}
	_, err := p.Type("com.example.Missing", nil)
	assert.ErrorIs(t, err, jar.ErrNoClass)
}

func TestAKnownClassWins(t *testing.T) {
	known := writable.NewCatalog(writable.Known(shapes+"Point", writable.LongType, nil))
	got, err := open(t, "testdata").Type(shapes+"Points", known)
	require.NoError(t, err)
	assert.Equal(t, "{entries:["+shapes+"Point]}", got.Layout())
}

func zipped(t *testing.T, files fs.FS) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	require.NoError(t, w.AddFS(files))
	require.NoError(t, w.Close())
	return out.Bytes()
}

func TestJarsInJars(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.jar")
	require.NoError(t, os.WriteFile(path, zipped(t, fstest.MapFS{
		"lib/model.jar": {Data: zipped(t, os.DirFS("testdata"))},
		"a/Bomb.class":  {Data: make([]byte, 5<<20)},
		"a/Bad.class":   {Data: []byte("text")},
		"a/Moved.class": {Data: fixture.ReadFile(t, "testdata/com/example/Shapes$Point.class")},
	}), 0o600))
	p := open(t, path)
	got, err := p.Type(shapes+"Point", nil)
	require.NoError(t, err)
	assert.Equal(t, "{x:int,y:int}", got.Layout())
	_, err = p.Type("a.Bomb", nil)
	require.ErrorContains(t, err, "inflates to more than the limit")
	_, err = p.Type("a.Moved", nil)
	require.ErrorContains(t, err, "it holds the class")
	_, err = p.Type("a.Bad", nil)
	assert.ErrorContains(t, err, "damaged")
}
