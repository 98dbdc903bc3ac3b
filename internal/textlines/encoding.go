package textlines

import (
	"bytes"
	"io"
	"math"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/seqtool/seqtool/internal/charset"
	"github.com/seqtool/seqtool/internal/row"
)

// encodingOf returns nil for bytes that pass through. A byte-order mark wins over the option.
func (o Options) encodingOf(head []byte) (e encoding.Encoding, markSize int, err error) {
	if o.Encoding != "" {
		e, err = charset.Lookup(o.Encoding)
		if err != nil {
			return nil, 0, err
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return nil, 3, nil
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 2, nil
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 2, nil
	case e == unicode.UTF8:
		return nil, 0, nil
	}
	return e, 0, nil
}

// StartsWithMark reports whether a text starts with a byte-order mark.
func StartsWithMark(text []byte) bool {
	_, markSize, _ := Options{}.encodingOf(text) // only a named encoding can fail
	return markSize > 0
}

// Splittable reports whether a text can be read from the middle. One that needs
// decoding, has a footer, or whose quoted fields may span lines, cannot. It leaves src at its start.
func Splittable(src io.ReadSeeker, o Options) (bool, error) {
	if _, err := src.Seek(0, io.SeekStart); err != nil {
		return false, err
	}
	head, err := io.ReadAll(io.LimitReader(src, 3))
	if err != nil {
		return false, err
	}
	e, _, err := o.encodingOf(head)
	if err == nil {
		_, err = src.Seek(0, io.SeekStart)
	}
	return e == nil && o.Quotes != row.CSVQuotes && o.SkipLastLines == 0 && o.delimiterAllowsSplits(), err
}

func (r *Reader) startDecoding(src io.Reader) error {
	r.win.Reset(src, 0)
	r.win.Fill(3)
	e, markSize, err := r.options.encodingOf(r.win.Bytes())
	if err != nil {
		return err
	}
	r.win.Skip(markSize)
	if e == nil {
		named, _ := htmlindex.Get(r.options.Encoding)
		r.mustBeUTF8 = named == unicode.UTF8 && !r.options.KeepUndecoded
		r.keepsUndecoded = named == unicode.UTF8 && r.options.KeepUndecoded
		return nil
	}
	if err := r.win.Err(); err != nil {
		return err
	}
	src = io.MultiReader(bytes.NewReader(bytes.Clone(r.win.Bytes())), src)
	if !r.options.KeepUndecoded || !r.options.hasPlainEndings(e) {
		r.win.Reset(charset.NewReader(src, e), 0)
		return nil
	}
	lines := &lineByLine{stored: Reader{options: r.options, end: math.MaxInt64}, decoder: charset.DecoderOf(e)}
	lines.stored.win.Reset(src, 0)
	r.win.Reset(lines, 0)
	r.keepsUndecoded, r.marksUndecoded = true, true
	return nil
}
