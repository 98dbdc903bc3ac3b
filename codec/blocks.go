package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"

	"github.com/anchore/go-lzo"
	"github.com/golang/snappy"
	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"

	"github.com/seqtool/seqtool/internal/bigmem"
	"github.com/seqtool/seqtool/internal/pipeline"
)

// blocks is Hadoop's own framing of Snappy, LZ4 and LZO. It has no checksum.
//
//	block   i32 uncompressed total | chunks, until their output reaches the total
//	chunk   i32 compressed length | raw compressed bytes
//
// Hadoop ends a stream at a total of zero and so loses what follows in joined
// files. Reading here goes on, and writing uses a zero only for an empty stream.
type blocks struct {
	// maxInput keeps a chunk within Hadoop's 256 KiB buffer, even if it grows.
	maxInput int
	// maxRatio is the most that the format can expand.
	maxRatio   int
	compress   func(dst, src []byte) ([]byte, error)
	decompress func(room, src []byte) (int, error)
}

// maxChunk bounds the output of one chunk. It is 256 times Hadoop's default.
const maxChunk = 64 << 20

var errLargeChunk = fmt.Errorf("has a chunk over the fixed limit of %d MiB", maxChunk>>20)

var snappyBlocks = &blocks{
	maxInput: 218422,
	maxRatio: 32,
	compress: func(dst, src []byte) ([]byte, error) {
		dst = slices.Grow(dst, s2.MaxEncodedLen(len(src)))
		chunk := s2.EncodeSnappy(dst[len(dst):cap(dst)], src)
		return dst[:len(dst)+len(chunk)], nil
	},
	decompress: func(room, src []byte) (int, error) {
		// The decoder of s2 takes more than Snappy's format allows, and so would pass some damage.
		if n, err := snappy.DecodedLen(src); err != nil || n > len(room) {
			return 0, snappy.ErrCorrupt
		}
		out, err := snappy.Decode(room, src)
		return len(out), err
	},
}

var lz4Compressors = sync.Pool{New: func() any { return new(lz4.Compressor) }}

var lz4Blocks = &blocks{
	maxInput: 261100,
	maxRatio: 256,
	compress: func(dst, src []byte) ([]byte, error) {
		c := lz4Compressors.Get().(*lz4.Compressor)
		defer lz4Compressors.Put(c)
		dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
		n, err := c.CompressBlock(src, dst[len(dst):cap(dst)])
		return dst[:len(dst)+n], err
	},
	decompress: func(room, src []byte) (int, error) { return lz4.UncompressBlock(src, room) },
}

var lzoBlocks = &blocks{
	maxInput:   245693,
	maxRatio:   256,
	decompress: func(room, src []byte) (int, error) { return lzo.Decompress(src, room) },
}

// encode writes one block, as Hadoop does for a SequenceFile's section or value. Some readers take no other form.
func (b *blocks) encode(dst, src []byte) (_ []byte, err error) {
	if b.compress == nil {
		return dst, errReadOnly
	}
	if len(src) > math.MaxInt32 {
		return dst, fmt.Errorf("a block of %d bytes is over the format's limit of 2 GiB", len(src))
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(src)))
	first, chunks := len(dst), (len(src)+b.maxInput-1)/b.maxInput
	// Chunks are of one size, because a short last one is slower for each byte and compresses less.
	for left := chunks; left > 0 && err == nil; left-- {
		n := (len(src) + left - 1) / left
		dst = append(dst, 0, 0, 0, 0)
		start := len(dst)
		dst, err = b.compress(dst, src[:n])
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		dst, src = bigmem.Extrapolate(dst, first, chunks-left+1, chunks, 1), src[n:]
	}
	return dst, err
}

func (b *blocks) decode(dst, src []byte, limit int) ([]byte, error) {
	for left := 0; len(src) > 0 || left > 0; {
		if len(src) < 4 {
			return dst, io.ErrUnexpectedEOF
		}
		length, err := parseLength(src)
		if err != nil {
			return dst, err
		}
		src = src[4:]
		switch {
		case left == 0 && length > len(src)*b.maxRatio:
			return dst, fmt.Errorf("a block claims %d bytes, more than it can hold", length)
		case left == 0 && length > limit:
			return dst, ErrTooLarge
		case left == 0:
			left, limit = length, limit-length
		case length > len(src):
			return dst, io.ErrUnexpectedEOF
		default:
			before := len(dst)
			dst, err = b.appendChunk(dst, src[:length], left)
			if err != nil {
				return dst, err
			}
			src, left = src[length:], left-(len(dst)-before)
		}
	}
	return dst, nil
}

func parseLength(src []byte) (int, error) {
	length := int32(binary.BigEndian.Uint32(src))
	switch {
	case string(src[:4]) == "\x04\x22\x4d\x18":
		return 0, errors.New("this is the frame format of the lz4 command, not Hadoop's")
	case string(src[:4]) == "\xff\x06\x00\x00":
		return 0, errors.New("this is Snappy's own framing format, not Hadoop's")
	case length < 0:
		return 0, errors.New("a length is negative")
	}
	return int(length), nil
}

// appendChunk decompresses a chunk of a block that has left bytes to come.
func (b *blocks) appendChunk(dst, chunk []byte, left int) ([]byte, error) {
	room := min(left, len(chunk)*b.maxRatio, maxChunk)
	dst = slices.Grow(dst, room)
	n, err := b.decompress(dst[len(dst):len(dst)+room:len(dst)+room], chunk)
	if err != nil && room == maxChunk {
		return dst, errLargeChunk
	}
	if err != nil {
		return dst, err
	}
	return dst[:len(dst)+n], nil
}

func (b *blocks) newReader(r io.Reader, _ int) io.ReadCloser {
	return io.NopCloser(&blockReader{blocks: b, src: r})
}

type blockReader struct {
	*blocks
	src         io.Reader
	chunk       bytes.Buffer
	out, unread []byte
	left        int // of the current block
	err         error
}

func (r *blockReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.err = r.readChunk()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *blockReader) readChunk() (err error) {
	for r.left == 0 {
		r.left, err = r.readLength()
		if err != nil {
			return err
		}
	}
	length, err := r.readLength()
	if err != nil {
		return unexpected(err)
	}
	if length > 2*maxChunk {
		return fmt.Errorf("a chunk claims %d bytes", length)
	}
	if err := readExactly(&r.chunk, r.src, length); err != nil {
		return err
	}
	r.out, err = r.appendChunk(r.out[:0], r.chunk.Bytes(), r.left)
	r.unread, r.left = r.out, r.left-len(r.out)
	return err
}

func (r *blockReader) readLength() (int, error) {
	var word [4]byte
	if _, err := io.ReadFull(r.src, word[:]); err != nil {
		return 0, err
	}
	return parseLength(word[:])
}

// readExactly replaces dst's content with n bytes, growing only as they arrive.
func readExactly(dst *bytes.Buffer, src io.Reader, n int) error {
	dst.Reset()
	_, err := io.CopyN(dst, src, int64(n))
	return unexpected(err)
}

func (b *blocks) newWriter(w io.Writer, concurrency int) fileWriter {
	queue := pipeline.New(concurrency, func(c *chunk) { c.out, c.err = b.encode(c.out[:0], c.in) })
	return &blockWriter{blocks: b, dst: w, queue: queue}
}

type blockWriter struct {
	*blocks
	dst      io.Writer
	queue    *pipeline.Ordered[chunk]
	wrote    bool
	err      error
	isClosed bool
}

type chunk struct {
	in, out []byte
	err     error
}

func (w *blockWriter) Write(p []byte) (int, error) {
	if w.isClosed {
		return 0, fs.ErrClosed
	}
	rest := p
	for len(rest) > 0 && w.err == nil {
		c := w.queue.Next()
		n := min(len(rest), w.maxInput-len(c.in))
		c.in, rest = append(c.in, rest[:n]...), rest[n:]
		if len(c.in) == w.maxInput {
			w.submit()
		}
	}
	return len(p) - len(rest), w.err
}

func (w *blockWriter) submit() {
	w.queue.Submit()
	w.wrote = true
	if w.queue.Full() {
		w.writeChunk()
	}
}

func (w *blockWriter) writeChunk() {
	c := w.queue.Take()
	c.in, w.err = c.in[:0], cmp.Or(w.err, c.err)
	if w.err == nil {
		_, w.err = w.dst.Write(c.out)
	}
}

func (w *blockWriter) Close() error {
	w.isClosed = true
	if !w.wrote {
		w.submit()
	}
	return w.Flush()
}

func (w *blockWriter) Flush() error {
	if len(w.queue.Next().in) > 0 {
		w.submit()
	}
	for w.queue.Len() > 0 {
		w.writeChunk()
	}
	return w.err
}
