package textkv

import "iter"

var isDelimiter = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, '\f': true}

// Tokens yields the words of a line as Java's StringTokenizer does. Unlike
// bytes.Fields it splits only at space, tab, CR, LF and form feed.
func Tokens(line []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for end := 0; end < len(line); end++ {
			start := end
			end = tokenEnd(line, start)
			if end > start && !yield(line[start:end:end]) {
				return
			}
		}
	}
}

func tokenEnd(line []byte, at int) int {
	for at < len(line) && !isDelimiter[line[at]] {
		at++
	}
	return at
}
