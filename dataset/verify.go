package dataset

import (
	"context"

	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
)

// A Verdict is what decoding a whole file showed.
type Verdict struct {
	Records int64 // up to any error
	Err     error
	// Empty is set for a file with no content, as an idle task leaves it and as a full disk does.
	Empty bool
	// Undetectable lists the damage that the file's form would hide.
	Undetectable []string
}

// Verify decodes all of a file.
func Verify(ctx context.Context, fsys vfs.FS, path string, o records.ReadOptions) Verdict {
	r, err := records.OpenSplit(ctx, fsys, records.Split{Path: path, Last: true}, o)
	if err != nil {
		return Verdict{Err: err}
	}
	defer r.Close()
	err = r.Discard()
	return Verdict{Records: r.Count(), Err: err, Empty: r.Schema().Format == nil, Undetectable: undetectable(r.Schema())}
}

// undetectable lists the damage that a file's form hides.
func undetectable(s records.Schema) (damage []string) {
	switch {
	case s.Checksummed:
		return []string{"damage from before the file system took its checksums"}
	case s.Format == nil:
	case s.Hides != "":
		return []string{s.Hides}
	case s.Codec == nil:
		damage = append(damage, "a changed byte, as there is no compression and no .crc file")
	case !s.Codec.Checksummed():
		damage = append(damage, "a changed byte, as "+s.Codec.Name()+" needs no checksum and there is no .crc file")
	case s.Header != nil && s.Header.Compression == seqfile.Record:
		damage = append(damage, "a changed byte in a key or the header, as only values have checksums")
	case s.Header != nil:
		damage = append(damage, "a changed byte in the header's class names or metadata")
	}
	switch {
	case s.Format == nil:
		return append(damage, "whether an empty file was truncated")
	case s.Header == nil && s.Codec == nil:
		return append(damage, "a cut anywhere in plain text")
	case s.Header == nil:
		return append(damage, "a cut exactly between compressed streams or blocks")
	case s.Header.Compression == seqfile.Block:
		return append(damage, "a cut exactly between blocks")
	}
	return append(damage, "a cut exactly between records")
}
