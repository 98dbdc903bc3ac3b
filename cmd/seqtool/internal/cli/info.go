package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/cmdline/console"
	"github.com/seqtool/seqtool/internal/cmdline/inout"
	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/internal/rcfile"
	"github.com/seqtool/seqtool/internal/seqmark"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/avro"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
)

func newInfo() *cobra.Command {
	var input inout.Input
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info PATH...",
		Short: "Show the headers of SequenceFiles, RCFiles and Avro files",
		Long:  "Show each SequenceFile's version, classes, compression and metadata.\nAn RCFile or an Avro file has a number of columns in place of classes. Only headers are read.",
		Example: `  seqtool info 000000_0
  seqtool info warehouse/ --json`,
		Args: wantArgs(1, -1),
		RunE: func(_ *cobra.Command, paths []string) error {
			failed := false
			for file := range listing.List(context.Background(), input.FS(), paths...) {
				info, err := readInfo(input.FS(), file.Info)
				if err != nil {
					failed, info.Error = true, err.Error()
					complain(err)
				}
				if err := info.print(asJSON); err != nil {
					return err
				}
			}
			return failIf(failed)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each file")
	input.BindFiles(cmd.Flags())
	return cmd
}

type fileInfo struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
	*headerInfo
	Error string `json:"error,omitempty"`
}

type headerInfo struct {
	Format      string            `json:"format,omitempty"` // unless it is a SequenceFile
	Version     int               `json:"version"`
	KeyClass    string            `json:"key_class,omitempty"`
	ValueClass  string            `json:"value_class,omitempty"`
	Columns     int               `json:"columns,omitempty"`
	Compression string            `json:"compression"`
	Codec       *string           `json:"codec"`
	CodecClass  string            `json:"codec_class,omitempty"`
	Metadata    map[string]string `json:"metadata"`
}

func readInfo(fsys vfs.FS, file vfs.Info) (fileInfo, error) {
	info := fileInfo{Path: file.Path, Bytes: file.Size}
	if file.Err != nil || file.Size == 0 {
		return info, file.Err
	}
	src, err := fsys.Open(context.Background(), file.Path)
	if err != nil {
		return info, err
	}
	defer src.Close()
	info.headerInfo, err = readHeaderInfo(bufio.NewReader(src))
	if err != nil {
		return info, &records.Error{Path: file.Path, Err: err}
	}
	return info, nil
}

// oldRCFileMagicBytes reaches to the end of the class name that marks one.
const oldRCFileMagicBytes = 50

func readHeaderInfo(src *bufio.Reader) (*headerInfo, error) {
	head, err := src.Peek(oldRCFileMagicBytes)
	if len(head) == 0 && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if (avro.Format{}).Recognize(head) {
		return readAvroInfo(src)
	}
	if seqmark.IsRCFile(head) {
		h, err := rcfile.ReadHeader(src)
		if err != nil {
			return nil, err
		}
		info := newHeaderInfo(h.Header)
		info.Format, info.Columns = "rcfile", h.Columns
		return info, nil
	}
	h, err := seqfile.ReadHeader(src)
	if err != nil {
		return nil, err
	}
	info := newHeaderInfo(h)
	key, value := h.Types()
	info.KeyClass, info.ValueClass = key.Class(), value.Class()
	return info, nil
}

func readAvroInfo(src io.Reader) (*headerInfo, error) {
	h, err := avro.ReadHeader(src)
	if err != nil {
		return nil, err
	}
	info := &headerInfo{Format: "avro", Version: 1, Columns: h.Columns, Compression: seqfile.None.String(), Metadata: h.Metadata}
	if h.Codec != "null" {
		info.Compression, info.Codec = seqfile.Block.String(), &h.Codec
	}
	return info, nil
}

func newHeaderInfo(h seqfile.Header) *headerInfo {
	info := &headerInfo{Version: h.Version, Compression: h.Compression.String(), CodecClass: h.CodecClass, Metadata: h.Metadata}
	if c, err := codec.Lookup(h.CodecClass); err == nil {
		info.Codec = new(c.Name())
	} else if h.Compression != seqfile.None {
		info.Codec = &h.CodecClass
	}
	return info
}

func (f fileInfo) print(asJSON bool) error {
	if asJSON {
		return printJSON(f)
	}
	if f.Error != "" {
		return nil
	}
	var out strings.Builder
	row := func(name, value string) { fmt.Fprintf(&out, "  %-12s %s\n", name, console.Safe(value)) }
	fmt.Fprintln(&out, console.Safe(f.Path))
	if f.Bytes >= 0 {
		row("size", humanize.IBytes(uint64(f.Bytes)))
	}
	if h := f.headerInfo; h != nil {
		row("version", fmt.Sprint(h.Version))
		if h.Format == "" {
			row("key", h.KeyClass)
			row("value", h.ValueClass)
		} else {
			row("format", h.Format)
			row("columns", fmt.Sprint(h.Columns))
		}
		if h.Codec == nil {
			row("compression", h.Compression)
		} else {
			row("compression", h.Compression+", "+*h.Codec)
		}
		for _, name := range slices.Sorted(maps.Keys(h.Metadata)) {
			row("metadata", name+"="+h.Metadata[name])
		}
	}
	_, err := io.WriteString(console.Report, out.String())
	return err
}
