package hive

import (
	"cmp"
	"errors"

	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/textkv"
)

var errSkipsRows = errors.New(headerCount + " and " + footerCount + " are supported only for text and SequenceFiles")

func (t *Table) skipsRows() bool { return t.headerLines > 0 || t.footerLines > 0 }

// WithAllRows returns the same table without a header or a footer.
func (t *Table) WithAllRows() *Table {
	all := *t
	all.headerLines, all.footerLines = 0, 0
	return &all
}

// DescribeText fills in the options that the caller has left unset.
func (t *Table) DescribeText(o *textkv.Options) {
	o.SkipLines = cmp.Or(o.SkipLines, t.headerLines)
	o.SkipLastLines = cmp.Or(o.SkipLastLines, t.footerLines)
	o.Delimiter = cmp.Or(o.Delimiter, t.recordDelimiter)
	o.Encoding = cmp.Or(o.Encoding, t.wholeTextEncoding())
}

// openRows opens a text or a SequenceFile. Hive takes the latter's first and last records for its header and footer.
func (t *Table) openRows(format records.InputFormat, in *records.Input) (records.Decoder, error) {
	if format != records.Seq || !t.skipsRows() {
		return format.Open(in)
	}
	whole := *in
	whole.Split = records.Split{Path: in.Split.Path, Last: true}
	d, err := format.Open(&whole)
	if err != nil {
		return nil, err
	}
	return &skipper{lineDecoder: d.(lineDecoder), table: t, isEmpty: in.Split.Start > 0}, nil
}

// A lineDecoder is that of [records.Lines] or [records.Seq].
type lineDecoder interface {
	records.RecordDecoder
	table.Lines
}

// A skipper leaves out a file's first and last records. It gives all others to the split that starts the file.
type skipper struct {
	lineDecoder
	table   *Table
	isEmpty bool
	skipped int
	// held has the records that may yet be the footer.
	held, nextHeld records.Batch
}

func (s *skipper) Splittable() (bool, error) { return false, nil }

func (s *skipper) Next(spare *records.Batch) (*records.Batch, error) {
	for !s.isEmpty && spare.Len() == 0 {
		read, err := s.lineDecoder.Next(nil)
		if read == nil {
			return nil, err
		}
		header := min(s.table.headerLines-s.skipped, read.Len())
		s.skipped += header
		rows := read.Slice(header, read.Len())
		free := s.held.Len() + rows.Len() - s.table.footerLines
		s.nextHeld.Reset()
		for _, from := range []*records.Batch{&s.held, &rows} {
			for i := range from.Len() {
				to := &s.nextHeld
				if spare.Len() < free {
					to = spare
				}
				key, value := from.Record(i)
				to.Add(key, value, from.Offset(i))
			}
		}
		s.held, s.nextHeld = s.nextHeld, s.held
	}
	if s.isEmpty {
		return nil, nil
	}
	return spare, nil
}

func (s *skipper) Locate(at records.Place, err error) error {
	if at.Record > 0 {
		at.Record += int64(s.table.headerLines)
	}
	return s.lineDecoder.Locate(at, err)
}
