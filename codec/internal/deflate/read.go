package deflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

var (
	errHeader   = errors.New("invalid header")
	errChecksum = errors.New("invalid checksum")
)

const (
	// historyBytes is how far back a match can reach.
	historyBytes = 32 << 10

	inBytes  = 96 << 10 // more than a gzip header's extra field
	outBytes = 256 << 10
)

// A Reader decompresses zlib streams or gzip members that stand end to end. Call Reset before Read.
type Reader struct {
	Gzip bool

	inflater
	src    io.Reader
	srcErr error

	next   func(*Reader) error // the step to take
	unread []byte
	sum    uint32
	size   uint32
	err    error
}

// Reset starts on a stream.
func (r *Reader) Reset(src io.Reader) {
	if r.in == nil {
		r.in, r.out = make([]byte, inBytes+inPadding), make([]byte, historyBytes+outBytes)
	}
	r.src, r.srcErr = src, nil
	r.setInput(0)
	r.bit = 0
	r.next, r.unread, r.err = (*Reader).readHeader, nil, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil && errors.Is(r.err, io.ErrUnexpectedEOF) && r.fill() {
			r.err = nil
		}
		if r.err != nil {
			return 0, r.failure()
		}
		r.err = r.next(r)
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *Reader) failure() error {
	if r.srcErr != nil && !errors.Is(r.srcErr, io.EOF) && errors.Is(r.err, io.ErrUnexpectedEOF) {
		return r.srcErr
	}
	return r.err
}

// fill reports whether it has read more input.
func (r *Reader) fill() bool {
	if r.srcErr != nil {
		return false
	}
	kept := copy(r.in, r.in[r.bit/8:])
	r.bit %= 8
	n, err := io.ReadAtLeast(r.src, r.in[kept:inBytes], 1)
	r.setInput(kept + n)
	r.srcErr = err
	return n > 0
}

func (r *Reader) setInput(size int) {
	r.in = r.in[:size]
	*(*[inPadding]byte)(r.in[size:cap(r.in)]) = [inPadding]byte{}
}

// rest returns the input from the next whole byte.
func (r *Reader) rest() []byte {
	r.bit = (r.bit + 7) &^ 7
	return r.in[r.bit/8:]
}

func (r *Reader) readHeader() error {
	headerSize, start := zlibHeaderSize, uint32(1)
	if r.Gzip {
		headerSize, start = gzipHeaderSize, 0
	}
	size, err := headerSize(r.rest())
	if err != nil {
		return err
	}
	r.bit += 8 * size
	r.out, r.codes, r.stored, r.isLast = r.out[:0], nil, 0, false
	r.next, r.sum, r.size = (*Reader).readContent, start, 0
	return nil
}

func zlibHeaderSize(b []byte) (int, error) {
	const deflated, needsDictionary = 8, 0x20
	switch {
	case len(b) < 2:
		return 0, io.ErrUnexpectedEOF
	case b[0]&15 != deflated || b[0]>>4 > 7 || binary.BigEndian.Uint16(b)%31 != 0 || b[1]&needsDictionary != 0:
		return 0, errHeader
	}
	return 2, nil
}

func gzipHeaderSize(b []byte) (int, error) {
	const hasCRC, hasExtra, hasName, hasComment = 2, 4, 8, 16
	size := 10
	if len(b) < size+2 { // which any member is longer than
		return 0, io.ErrUnexpectedEOF
	}
	if string(b[:3]) != "\x1f\x8b\x08" {
		return 0, errHeader
	}
	flags := b[3]
	if flags&hasExtra != 0 {
		size += 2 + int(binary.LittleEndian.Uint16(b[size:]))
	}
	for _, flag := range [...]byte{hasName, hasComment} {
		if flags&flag == 0 {
			continue
		}
		length := bytes.IndexByte(b[min(size, len(b)):], 0)
		if length < 0 {
			length = len(b)
		}
		size += length + 1
	}
	switch {
	case size+2 > len(b) && len(b) == inBytes:
		return 0, errHeader
	case size+2 > len(b):
		return 0, io.ErrUnexpectedEOF
	case flags&hasCRC == 0:
		return size, nil
	case binary.LittleEndian.Uint16(b[size:]) != uint16(crc32.ChecksumIEEE(b[:size])):
		return 0, errHeader
	}
	return size + 2, nil
}

func (r *Reader) readContent() error {
	if !r.hasRoom() {
		r.out = r.out[:copy(r.out, r.out[len(r.out)-historyBytes:])]
	}
	start := len(r.out)
	ended, err := r.inflate()
	r.unread = r.out[start:]
	r.size += uint32(len(r.unread))
	r.sum = updateSum(r.sum, r.Gzip, r.unread)
	if ended {
		r.next = (*Reader).readTrailer
	}
	return err
}

func appendTrailer(dst []byte, gzip bool, sum, size uint32) []byte {
	if gzip {
		return binary.LittleEndian.AppendUint64(dst, uint64(size)<<32|uint64(sum))
	}
	return binary.BigEndian.AppendUint32(dst, sum)
}

func (r *Reader) readTrailer() error {
	var room [8]byte
	want, rest := appendTrailer(room[:0], r.Gzip, r.sum, r.size), r.rest()
	switch {
	case len(rest) < len(want):
		return io.ErrUnexpectedEOF
	case !bytes.HasPrefix(rest, want):
		return errChecksum
	}
	r.bit += 8 * len(want)
	r.next = (*Reader).findNextStream
	return nil
}

func (r *Reader) findNextStream() error {
	if len(r.rest()) == 0 && !r.fill() {
		return r.srcErr
	}
	r.next = (*Reader).readHeader
	return nil
}
