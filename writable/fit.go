package writable

import "fmt"

// A FitError reports wire bytes that do not fit a type.
type FitError struct {
	Type   *Type
	Field  string // such as "address.lines[2]"; empty outside records and lists
	Offset int    // from the start of the wire bytes
	Err    error
}

func (e *FitError) Error() string {
	if e.Field == "" && e.Type.hasView() { // its layout is long, and its errors name their fields
		return fmt.Sprintf("does not fit its layout: %v", e.Err)
	}
	if e.Field == "" {
		return fmt.Sprintf("does not fit %s at byte %d: %v", e.Type, e.Offset, e.Err)
	}
	return fmt.Sprintf("does not fit %s at field %s, byte %d: %v", e.Type, e.Field, e.Offset, e.Err)
}

func (e *FitError) Unwrap() error { return e.Err }

// within places the error of a part inside the enclosing value.
func within(err error, step string, offset int) *FitError {
	e, ok := err.(*FitError) //nolint:errorlint // one that is wrapped has its place in its message
	if !ok {
		return &FitError{Field: step, Offset: offset, Err: err}
	}
	if e.Field != "" && e.Field[0] != '[' && step != "" {
		step += "."
	}
	e.Field = step + e.Field
	e.Offset += offset
	return e
}

// misfit names the type in the error of a whole value, if there is one.
func (t *Type) misfit(err error) error {
	if err == nil {
		return nil
	}
	e := within(err, "", 0)
	e.Type = t
	return e
}

func errShort(name string, need, left int) error {
	return fmt.Errorf("%s takes %d bytes and %d are left", name, need, left)
}
