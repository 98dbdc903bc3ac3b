package guess

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// doubtMargin is by how many bits a reading must beat another, for that to go unmentioned.
const doubtMargin = 16

// digestOf tells steps apart by the values that they give, so that a bool is a byte, and an int is no float.
func (s *step) digestOf() (digest uint64) {
	const prime = 1099511628211
	if s.kind == floatKind || s.kind == doubleKind {
		digest = 1
	}
	for _, v := range s.numbers {
		digest = (digest ^ uint64(v)) * prime
		digest ^= digest >> 29
	}
	for _, f := range s.element {
		digest += f.digestOf()
	}
	return digest*prime + 1
}

// contest keeps the cheapest other way to a state's places that gives other values.
func (at *state) contest(other *state) {
	if other == nil || other.digest == at.digest || other.total >= at.total+doubtMargin {
		return
	}
	if at.rival == nil || other.total < at.rival.total {
		at.rival = other
	}
}

// doubts names the fields that may be wrong, and what else they could be. A field gets one doubt at most.
func (s *search) doubts(fields []field) (doubts []string) {
	var steps []*state
	owners := map[*state]string{}
	for _, f := range fields {
		steps = append(steps, f.steps...)
		for _, at := range f.steps {
			owners[at] = f.name
		}
	}
	var texts []string
	subjects, doubted := map[string][]string{}, ""
	for _, at := range steps {
		subject, text := owners[at], s.suspicion(at, steps)
		if text == "" && at.rival != nil {
			ours, theirs := diverge(at, at.rival)
			text = "could be " + describe(theirs)
			if first := owners[ours[0]]; first != subject {
				subject = first + " to " + subject
			}
		}
		if inner := new(search).doubts(spell(at.element)); text == "" && len(inner) > 0 {
			text = "could have other elements: their " + inner[0]
		}
		if text == "" || doubted == owners[at] {
			continue
		}
		if subjects[text] == nil {
			texts = append(texts, text)
		}
		subjects[text], doubted = append(subjects[text], subject), owners[at]
	}
	for _, text := range texts {
		doubts = append(doubts, english.OxfordWordSeries(subjects[text], "and")+" "+text)
	}
	return doubts
}

// diverge returns the steps to two states since the last that they share.
func diverge(a, b *state) (toA, toB []*state) {
	toA, toB = a.path(), b.path()
	for len(toA) > 1 && len(toB) > 1 && toA[0] == toB[0] {
		toA, toB = toA[1:], toB[1:]
	}
	return toA, toB
}

func describe(steps []*state) string {
	var words []string
	for _, at := range steps {
		switch {
		case at.kind != nil:
			words = append(words, at.kind.typ.Layout())
		case at.element != nil:
			words = append(words, "a list of "+elementLayout(at.element))
		default:
			words = append(words, at.bytes.Layout())
		}
	}
	return strings.Join(words, ", then ")
}

// suspicion says what is odd about one of some steps, or is "".
func (s *search) suspicion(at *state, steps []*state) string {
	chooses := slices.ContainsFunc(steps, func(later *state) bool { return later.when != nil && later.when.on == at })
	measures := slices.ContainsFunc(steps, func(later *state) bool { return later.extent == at || later.columns == at })
	switch {
	case at.bytes == raw:
		return "could hold more fields, but none were found"
	case at.takesRest():
		return "could start earlier or later, since it has no length or count of its own"
	case at.element != nil && at.before.element != nil && at.before.extent == at.extent && elementLayout(at.before.element) == elementLayout(at.element):
		return "could be one list with the one before, which has the same count and type"
	case at.kind == boolKind || measures:
		return ""
	case chooses:
		return "could choose the later fields in another way, since those of one type look alike and the sample may lack some cases"
	case at.kind == utfKind && hasKind(steps, textKind):
		return "could be a byte that is always 0, and a text like the other strings"
	case at.kind == longKind || slices.Contains(numberKinds, at.kind):
		return s.oddNumbers(at, steps)
	}
	return ""
}

func (s *search) oddNumbers(at *state, steps []*state) string {
	values := slices.DeleteFunc(distinct(at.numbers), isMarker)
	if len(values) == 0 {
		return ""
	}
	low, high := values[0], values[len(values)-1]
	size, bits := max(magnitude(low), magnitude(high)), 8*at.kind.typ.Traits().Width
	isWide := bits > 0 && size >= 1<<(bits-2) // it uses its first bits
	isRound := low > 0 && (low%1000 == 0 || low&(low-1) == 0)
	const varied = 16
	switch {
	case areTimes(low, high, float64(bits)):
		return ""
	case isWide && low < 0 && high > 0 && len(values) > varied:
		return "could be a hash or pieces of other fields, since the values look like noise"
	case isWide && bits > 8 && uint64(high-low) < size/64 && !isRound:
		return "could be smaller fields, or have the sign bit flipped for sorting, since the values are large but hardly vary"
	case isWide && at.kind == shortKind:
		return "could be a piece of another field, since few classes have a short that is so large"
	case s.growsWithRows(at):
		return "could be the length of something that follows, since it grows with the record"
	case at.kind == byteKind && low >= 0 && len(values) > varied && !hasKind(steps, vlongKind):
		return "could be vint"
	}
	return ""
}

// growsWithRows is false among the elements of a list, whose rows are gone.
func (s *search) growsWithRows(at *state) bool {
	if s.rows == nil {
		return false
	}
	r, fits := s.repetition(at, make([]int, len(s.rows)))
	return fits && s.dependence(r, at.next) > 2*float64(len(s.rows))
}
