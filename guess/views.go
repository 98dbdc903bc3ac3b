package guess

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/classes"
	"github.com/seqtool/seqtool/writable/datum"
)

// withView gives typed columns to a SequenceFile's JSON objects, or to HBase's rows.
func withView(found Side, s *Sample, t *writable.Type, values [][]byte) Side {
	switch {
	case s.Schema.Header == nil:
		return found
	case found.Type == "json" && content(t, values) != nil:
		return asObjects(found, content(t, values))
	case t.Class() == classes.Result{}.WritableType().Class() && found.Type == "":
		return asColumns(found, values)
	}
	return found
}

// asObjects leaves JSON whole unless it is mostly objects of a steady shape.
func asObjects(found Side, values [][]byte) Side {
	objects := slices.DeleteFunc(slices.Clone(values), func(value []byte) bool {
		compact, err := datumops.AppendCompactJSON(nil, value)
		return err != nil || compact[0] != '{'
	})
	shape := datumops.InferJSON(objects)
	if !mostly(len(objects), len(values)) || shape.Kind != datum.Record || len(shape.Fields) == 0 {
		return found
	}
	var unseen, long []string
	shape = roomy(shape, "", &unseen)
	view, err := jsonView(shape)
	for i := 0; i < len(objects) && err == nil; i++ {
		if misfit := view.Check(objects[i]); errors.Is(misfit, datumops.ErrRounded) {
			long = append(long, keepDigits(shape, misfit))
			view, err = jsonView(shape)
			i-- // it may have more such numbers
		}
	}
	if err != nil {
		return found
	}
	found.Type = view.Layout()
	found.Fits = count(values, func(value []byte) bool { return view.Check(value) == nil })
	found.Doubts = appendDoubt(found.Doubts, "the sample has no value to tell the type of %s, so that is read as text", unseen)
	found.Doubts = appendDoubt(found.Doubts, "a double would round %s, so that is read as text; a decimal(P,S) may hold it", long)
	return found
}

func jsonView(shape *datum.Shape) (*writable.Type, error) {
	plain, err := writable.TypeOf(shape)
	if err != nil {
		return nil, err
	}
	return writable.Named("json").ViewOf(plain)
}

// roomy returns a copy of an inferred shape in which any member may be missing,
// as one may be beyond the sample. It notes the paths that had only nulls.
func roomy(s *datum.Shape, path string, unseen *[]string) *datum.Shape {
	whole := *s
	switch {
	case s.Kind == datum.Null:
		*unseen = append(*unseen, path)
		return shapes.Text.OrNull()
	case s.Kind == datum.Record && len(s.Fields) == 0:
		return shapes.Any
	case s.Elem != nil:
		whole.Elem = roomy(s.Elem, path, unseen)
	}
	whole.Fields = nil
	for _, f := range s.Fields {
		member := roomy(f.Shape, strings.TrimPrefix(path+"."+f.Name, "."), unseen)
		whole.Fields = append(whole.Fields, datum.Field{Name: f.Name, Shape: member.OrNull()})
	}
	return &whole
}

// keepDigits makes text of the number that an error is about, in a roomy shape. It returns that number's path.
func keepDigits(s *datum.Shape, err error) string {
	for s.Elem != nil {
		s = s.Elem
	}
	field, isMember := errors.AsType[*datumops.FieldError](err)
	if !isMember {
		*s = *shapes.Text
		return ""
	}
	i := slices.IndexFunc(s.Fields, func(f datum.Field) bool { return f.Name == field.Name })
	return strings.TrimSuffix(field.Name+"."+keepDigits(s.Fields[i].Shape, field.Err), ".")
}

// appendDoubt adds one about some names, if there are any.
func appendDoubt(doubts []string, format string, names []string) []string {
	const mostShown = 10
	if len(names) == 0 {
		return doubts
	}
	list := strings.Join(names[:min(len(names), mostShown)], ", ")
	if len(names) > mostShown {
		list += fmt.Sprintf(" and %d more", len(names)-mostShown)
	}
	return append(doubts, fmt.Sprintf(format, list))
}
