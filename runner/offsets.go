package runner

import (
	"bytes"
	"errors"
	"slices"

	"github.com/seqtool/seqtool/internal/textlines"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/writable"
)

// A mapper of a long and a Text is what TextInputFormat feeds with offsets and lines,
// but it also fits KeyValue text with numbers for keys. This file tells the two apart.

var errPairAmongLines = errors.New("this line starts with a number and a tab, but the file's first line does not, " +
	"so it is unclear whether the mapper wants pairs or offsets and lines; name the format (kv or lines), or skip the title")

func isOffsetAndLine(key, value *writable.Type) bool {
	return key == writable.LongType && value == writable.TextType
}

// withPairsOrLines returns options under which each text file decides, unless they say how a line is cut.
func withPairsOrLines(o records.ReadOptions) records.ReadOptions {
	if o.Key != nil || o.Value != nil || o.Text.Separator != "" || o.Text.Quotes == textkv.CSVQuotes {
		return o
	}
	o.Formats = slices.Clone(o.Formats)
	if len(o.Formats) == 0 {
		o.Formats = []records.InputFormat{records.Seq, records.JSONL, records.Text}
	}
	for i, format := range o.Formats {
		if pairs, isText := format.(*records.TextFormat); isText {
			o.Formats[i] = pairsOrLines{pairs}
		}
	}
	return o
}

// pairsOrLines reads a file as pairs if its first line that is not blank is one, and otherwise as lines.
type pairsOrLines struct{ records.InputFormat }

func (f pairsOrLines) Open(in *records.Input) (records.Decoder, error) {
	config := textlines.Config{Options: textlines.Options(in.Options.Text), KeepUndecoded: in.Options.Rejects != nil}
	head, err := textlines.NewReader(bytes.NewReader(in.Head), config)
	if err != nil {
		return nil, err
	}
	for head.Next() {
		if isNumberedPair(head.Line()) {
			break
		}
		if len(bytes.TrimSpace(head.Line())) > 0 {
			lines, err := records.Lines.Open(in)
			if err != nil {
				return nil, err
			}
			return linesOnly{lines.(records.RecordDecoder)}, nil
		}
	}
	return f.InputFormat.Open(in)
}

func isNumberedPair(line []byte) bool {
	key, _, hasTab := bytes.Cut(line, []byte{'\t'})
	if !hasTab {
		return false
	}
	_, err := writable.LongType.AppendFromText(nil, key)
	return err == nil
}

// linesOnly refuses a pair among the lines. Otherwise a title would turn a table's keys into offsets.
type linesOnly struct{ records.RecordDecoder }

func (d linesOnly) NewParser() records.Parser {
	parse := d.RecordDecoder.NewParser()
	var lines records.Batch
	return func(dst, src *records.Batch) (int64, error) {
		lines.Reset()
		failedAt, err := parse(&lines, src)
		for i := range lines.Len() {
			offset, line := lines.Record(i)
			if isNumberedPair(writable.TextType.Content(line)) {
				return lines.Offset(i), errPairAmongLines
			}
			dst.Add(offset, line, lines.Offset(i))
		}
		return failedAt, err
	}
}
