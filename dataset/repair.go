package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
)

// A Repaired tells what [Repair] kept and dropped.
type Repaired struct {
	Records int64
	Losses  []seqfile.Loss
	// Undetectable lists the damage that the records which were kept may still have.
	Undetectable []string
}

// RepairOptions tune [Repair]. The zero value works.
type RepairOptions struct {
	// Checked is the same store with its checksums on. The ranges that fail them count as damage.
	Checked vfs.FS
	// These are as in [seqfile.ReaderOptions].
	Concurrency, MaxRecordBytes int
}

// Repair writes the records of a damaged SequenceFile that can be trusted to dst,
// in the same form; see [seqfile.Salvager]. fsys must read past a wrong checksum.
func Repair(ctx context.Context, dst io.Writer, fsys vfs.FS, info vfs.Info, o RepairOptions) (result Repaired, _ error) {
	bad, checked, err := findMismatches(ctx, o.Checked, info)
	if err != nil {
		return result, err
	}
	file, err := fsys.Open(ctx, info.Path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	salvager, err := seqfile.NewSalvager(file, seqfile.ReaderOptions{MaxRecordBytes: o.MaxRecordBytes})
	if errors.Is(err, causes.ErrRCFile) {
		err = errors.New("this is an RCFile, and only SequenceFiles can be repaired")
	}
	if err != nil {
		return result, &records.Error{Path: info.Path, Err: err}
	}
	header := salvager.Header()
	schema := records.Schema{Format: records.Seq, Header: &header}
	schema.Codec, _ = codec.Lookup(header.CodecClass) // nil without compression
	schema.Checksummed = checked || file.Checksummed()
	result.Undetectable = undetectable(schema)
	options := header.WriterOptions()
	options.Concurrency, options.MaxRecordBytes = o.Concurrency, o.MaxRecordBytes
	key, value := header.Types()
	w, err := seqfile.NewRawWriter(dst, key, value, options)
	if err != nil {
		return result, err
	}
	result.Losses, err = salvager.Run(bad, func(key, value []byte) error {
		result.Records++
		return w.Write(key, value)
	})
	for _, b := range bad {
		if !slices.ContainsFunc(result.Losses, func(l seqfile.Loss) bool { return l.Start <= b.End && b.Start <= l.End }) {
			cause := fmt.Errorf("the records here are whole, so later ones may have been cut off: %w", b.Err)
			result.Losses = append(result.Losses, seqfile.Loss{Start: b.End, End: b.End, Err: cause})
		}
	}
	return result, cmp.Or(err, w.Close())
}

// findMismatches reads a local file through, and returns the ranges that do not match
// its .NAME.crc, if it has one. The last is empty if the file was cut between two checksums.
func findMismatches(ctx context.Context, fsys vfs.FS, info vfs.Info) (ranges []seqfile.Loss, checked bool, _ error) {
	if fsys == nil || info.Size < 0 || cmp.Or(storepath.Scheme(info.Path), "file") != "file" {
		return nil, false, nil
	}
	file, err := fsys.Open(ctx, info.Path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	for file.Checksummed() {
		_, err := io.Copy(io.Discard, file)
		bad, ok := errors.AsType[*vfs.ChecksumError](err)
		if !ok {
			return ranges, true, err
		}
		if last := len(ranges) - 1; last >= 0 && ranges[last].End == bad.Start {
			ranges[last].End = bad.End
		} else {
			ranges = append(ranges, seqfile.Loss{Start: bad.Start, End: bad.End, Err: bad})
		}
		if bad.End >= info.Size {
			return ranges, true, nil
		}
		if _, err := file.Seek(bad.End, io.SeekStart); err != nil {
			return nil, true, err
		}
	}
	return nil, false, nil
}
