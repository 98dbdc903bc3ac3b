package deflate

import (
	"encoding/binary"
	"errors"
	"io"
)

var errMalformed = errors.New("a deflate block is malformed")

// An inflater decodes the blocks of RFC 1951 from one buffer to another. Each step is
// done whole or not at all, so it can go on after io.ErrUnexpectedEOF once there is more input.
type inflater struct {
	in  []byte // inPadding zeros follow it, within its capacity
	bit int    // the place in it

	out []byte // the stream so far, or at least its last 32 KiB; it never grows past its capacity

	codes   *codes // nil outside a compressed block
	stored  int    // the bytes left of a stored block
	isLast  bool
	dynamic codes
}

const (
	maxMatch = 258
	// The loops that check no bounds may touch this much beyond their places.
	inMargin  = 32
	outMargin = maxMatch + 48
	inPadding = 2 * inMargin
)

// peek returns at least 57 bits, with zeros beyond the input.
func (f *inflater) peek(bit int) uint64 {
	at := min(bit/8, len(f.in))
	return binary.LittleEndian.Uint64(f.in[at:at+8]) >> (bit & 7)
}

// advance ends a step at a bit. What was read beyond the input proves nothing.
func (f *inflater) advance(bit int, isValid bool) error {
	switch {
	case bit > 8*len(f.in):
		return io.ErrUnexpectedEOF
	case !isValid:
		return errMalformed
	}
	f.bit = bit
	return nil
}

func (f *inflater) hasRoom() bool { return cap(f.out)-len(f.out) > outMargin }

// inflate goes on until the output is full, or the stream has ended.
func (f *inflater) inflate() (ended bool, err error) {
	for err == nil && f.hasRoom() {
		switch {
		case f.codes != nil:
			err = f.readSymbols()
		case f.stored > 0:
			err = f.copyStored()
		case f.isLast:
			return true, nil
		default:
			err = f.readBlockHeader()
		}
	}
	return false, err
}

func (f *inflater) copyStored() error {
	rest := f.in[f.bit/8:]
	n := min(len(rest), f.stored, cap(f.out)-len(f.out))
	if n == 0 {
		return io.ErrUnexpectedEOF
	}
	f.out = append(f.out, rest[:n]...)
	f.bit += 8 * n
	f.stored -= n
	return nil
}

func (f *inflater) readBlockHeader() error {
	header := f.peek(f.bit)
	bit, isValid := f.bit+3, true
	var next *codes
	stored := 0
	switch header >> 1 & 3 {
	case 0:
		bit = (bit + 7) &^ 7
		lengths := f.peek(bit)
		stored = int(uint16(lengths))
		bit, isValid = bit+32, uint16(lengths) == ^uint16(lengths>>16)
	case 1:
		next = fixedCodes()
	case 2:
		next = &f.dynamic
		bit, isValid = f.readCodes(bit)
	default:
		isValid = false
	}
	if err := f.advance(bit, isValid); err != nil {
		return err
	}
	f.codes, f.stored, f.isLast = next, stored, header&1 == 1
	return nil
}

var lengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readCodes reads the lengths of a block's codes, which have a small code of their own.
func (f *inflater) readCodes(bit int) (end int, isValid bool) {
	counts := f.peek(bit)
	literals, distances := int(counts&31)+257, int(counts>>5&31)+1
	bit += 14
	var lengthLengths [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:counts>>10&15+4] {
		lengthLengths[symbol] = uint8(f.peek(bit) & 7)
		bit += 3
	}
	var table [1 << 7]entry
	if literals > 286 || distances > 30 || !fill(table[:], 7, lengthLengths[:], lengthMeanings[:]) {
		return bit, false
	}
	var room [literalSymbols + distanceSymbols]uint8
	lengths := room[:literals+distances]
	for i := 0; i < len(lengths); {
		ahead := f.peek(bit)
		e := table[ahead%uint64(len(table))]
		ahead >>= e.size()
		bit += int(e.size())
		length, repeats := uint8(0), 1
		switch symbol := e.value(); {
		case e&special != 0, symbol == 16 && i == 0:
			return bit + 1, false
		case symbol == 16:
			length, repeats = lengths[i-1], 3+int(ahead&3)
			bit += 2
		case symbol == 17:
			repeats = 3 + int(ahead&7)
			bit += 3
		case symbol == 18:
			repeats = 11 + int(ahead&127)
			bit += 7
		default:
			length = uint8(symbol)
		}
		if repeats > len(lengths)-i {
			return bit, false
		}
		for range repeats {
			lengths[i] = length
			i++
		}
	}
	return bit, f.dynamic.set(lengths[:literals], lengths[literals:])
}

// lookUp returns the entry that some bits start with, and what follows any link to it.
func lookUp(table []entry, mask, ahead uint64) (_ entry, rest uint64, linkSize int) {
	e := table[ahead&mask]
	if !e.isLink() {
		return e, ahead, 0
	}
	ahead >>= e & 63
	return table[e.value()+int(ahead&(1<<e.codeSize()-1))], ahead, int(e.size())
}

// readSymbols goes on until the output is full or the block has ended.
func (f *inflater) readSymbols() error {
	f.readSymbolsFast()
	c, out, bit, inBits := f.codes, f.out, f.bit, 8*len(f.in)
	for cap(out)-len(out) > outMargin {
		e, ahead, size := lookUp(c.literals[:], c.literalMask, f.peek(bit))
		end := bit + size + int(e.size())
		if e&literal != 0 && end <= inBits {
			out = binary.LittleEndian.AppendUint16(out, uint16(e>>16))[:len(out)+int(e.codeSize())]
			bit = end
			continue
		}
		if e&(literal|special) != 0 {
			f.out, f.bit = out, bit
			return f.endBlock(max(end, bit+1), e&^0xff == endOfBlock)
		}
		length := e.number(ahead)
		e, ahead, size = lookUp(c.distances[:], 1<<distanceBits-1, ahead>>(e&63))
		end += size + max(int(e.size()), 1)
		distance := e.number(ahead)
		if e&special != 0 || distance > len(out) || end > inBits {
			f.out, f.bit = out, bit
			return f.advance(end, false)
		}
		out, bit = appendMatch(out, length, distance), end
	}
	f.out, f.bit = out, bit
	return nil
}

func (f *inflater) endBlock(bit int, isValid bool) error {
	err := f.advance(bit, isValid)
	if err == nil {
		f.codes = nil
	}
	return err
}

func appendMatch(out []byte, length, distance int) []byte {
	from, end := len(out)-distance, len(out)+length
	if length <= 16 && distance >= 16 {
		*(*[16]byte)(out[len(out):cap(out)]) = [16]byte(out[from:])
		return out[:end]
	}
	for len(out) < end {
		out = out[:len(out)+copy(out[len(out):end], out[from:])]
	}
	return out
}
