package datumops_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/writable/datum"
)

const (
	unsure = "unsure"
	misfit = "misfit"
)

// typed returns how a text prints once a notation has read it, or else the kind of its error.
func typed(t *testing.T, n datum.Notation, shape *datum.Shape, text string) string {
	t.Helper()
	source := datumops.TextSource{Notation: &n}
	source.Reset([]byte(text))
	var sink datumops.TextSink
	sink.Reset(nil, datumops.TextStyle{})
	err := datumops.CopyScalar(&sink, &source, shape)
	if err == nil {
		return string(sink.Out)
	}
	if errors.Is(err, datumops.ErrUnsureNumber) || errors.Is(err, datumops.ErrUnsureDate) {
		return unsure
	}
	return misfit
}

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	money, err := datumops.NewDecimal(9, 2)
	require.NoError(t, err)
	marks := []datum.DecimalMark{datum.UsualMark, datum.UnsureMark, datum.PointMark, datum.CommaMark}
	for _, c := range []struct {
		shape *datum.Shape
		text  string
		want  [4]string // for each mark
	}{
		{shapes.Long, "12.0", [4]string{"12", "12", "12", misfit}},
		{shapes.Long, "1.2E+01", [4]string{"12", "12", "12", misfit}},
		{shapes.Long, "1,2E+01", [4]string{unsure, unsure, misfit, "12"}},
		{shapes.Long, "12.5", [4]string{misfit, misfit, misfit, misfit}},
		{shapes.Long, "1e19", [4]string{misfit, misfit, misfit, misfit}},
		{shapes.Long, "9007199254740993.0", [4]string{"9007199254740993", "9007199254740993", "9007199254740993", misfit}},
		{shapes.Long, "1.000", [4]string{unsure, unsure, "1", "1000"}},
		{shapes.Long, " -1.000 ", [4]string{unsure, unsure, "-1", "-1000"}},
		{shapes.Long, "1.200", [4]string{unsure, unsure, misfit, "1200"}},
		{shapes.Long, "1,200", [4]string{unsure, unsure, "1200", misfit}},
		{shapes.Long, "1,234,567", [4]string{"1234567", "1234567", "1234567", misfit}},
		{shapes.Long, "1.234.567", [4]string{misfit, misfit, misfit, "1234567"}},
		{shapes.Long, "1,23,4", [4]string{misfit, misfit, misfit, misfit}},
		{shapes.Long, "--1", [4]string{misfit, misfit, misfit, misfit}},
		{shapes.Long, "+-1", [4]string{misfit, misfit, misfit, misfit}},
		{money, "1.200", [4]string{"1.20", unsure, "1.20", "1200.00"}},
		{money, "1,200", [4]string{unsure, unsure, "1200.00", "1.20"}},
		{money, "0.120", [4]string{"0.12", "0.12", "0.12", misfit}},
		{money, "1.234,50", [4]string{unsure, unsure, misfit, "1234.50"}},
		{money, "1,234.50", [4]string{"1234.50", "1234.50", "1234.50", misfit}},
		{money, "\u22121\u00a0234,5", [4]string{unsure, unsure, misfit, "-1234.50"}},
		{shapes.Double, "1'234.5", [4]string{"1234.5", "1234.5", "1234.5", misfit}},
		{shapes.Double, "-7,00", [4]string{unsure, unsure, misfit, "-7.0"}},
		{shapes.Double, "12 34", [4]string{misfit, misfit, misfit, misfit}},
		{shapes.Double, "NaN", [4]string{"NaN", "NaN", "NaN", "NaN"}},
	} {
		for i, mark := range marks {
			assert.Equal(t, c.want[i], typed(t, datum.Notation{Mark: mark}, c.shape, c.text), "%q as %s, with mark %d", c.text, c.shape.Name, mark)
		}
	}
}

func TestDatesAsPeopleTypeThem(t *testing.T) {
	date, timestamp, millis := shapes.Date, shapes.Timestamp, datumops.NewInstant(time.Millisecond)
	for _, text := range []string{
		"2020-01-31", "2020/1/31", "2020.01.31", "20200131", "31.01.2020", "31/1/2020", "01-31-2020", "31 Jan 2020", "31-JAN-2020",
		"31 January 2020", "January 31, 2020", "2020-01-31 00:00:00",
	} {
		assert.Equal(t, "2020-01-31", typed(t, datum.Notation{}, date, text), text)
	}
	for _, c := range []struct {
		pattern    string
		shape      *datum.Shape
		text, want string
	}{
		{"", date, "03/04/2021", unsure},
		{"", date, "04/04/2021", "2021-04-04"},
		{"", date, "03.04.2021", "2021-04-03"},
		{"", date, "01.31.2020", unsure},
		{"", date, "31/01/20", unsure},
		{"", date, "30/02/2020", misfit},
		{"", date, "01020304", misfit},
		{"", date, "31.01.2020 10:00", misfit},
		{"", timestamp, "1/31/2020 12:05 AM", "2020-01-31 00:05:00"},
		{"", timestamp, "Jan 31, 2020, 9:05:30.5 pm", "2020-01-31 21:05:30.5"},
		{"", timestamp, "1/31/2020 13:05 PM", misfit},
		{"", timestamp, "10:05", misfit},
		{"", timestamp, "2020-01-31T00:30:00+01:00", misfit},
		{"", millis, "2020-01-31T00:30:00+01:00", "2020-01-30 23:30:00"},
		{"", millis, "2020-01-31 00:30 -0530", "2020-01-31 06:00:00"},
		{"", millis, "1600000000123", "2020-09-13 12:26:40.123"},
		{"", datumops.NewTimeOfDay(time.Millisecond), "9:05 PM", "21:05:00"},
		{"", datumops.NewTimeOfDay(time.Millisecond), "1/31/2020 9:05 PM", misfit},
		{"", datumops.NewTimeOfDay(time.Millisecond), "9:65", misfit},
		{"MM/dd/yyyy", date, "3/4/2021", "2021-03-04"},
		{"MM/dd/yyyy", date, "13/04/2021", misfit},
		{"MM/dd/yyyy", date, "2021-04-13", "2021-04-13"},
		{"MM/dd/yyyy", timestamp, "2021-04-13 9:05 PM", "2021-04-13 21:05:00"},
		{"MM/dd/yyyy", timestamp, "03/04/2021 9:05", "2021-03-04 09:05:00"},
		{"dd.MM.yy HH'h'mm", timestamp, "03.04.21 09h05", "2021-04-03 09:05:00"},
		{"ddMMyyyy", date, "03042021", "2021-04-03"},
		{"yyyy-dd-MM", date, "2021-03-04", "2021-04-03"},
		{"yyyy-dd-MM", date, "2021-03-14", misfit},
	} {
		var n datum.Notation
		if c.pattern != "" {
			var err error
			n.Dates, err = datum.NewDatePattern(c.pattern)
			require.NoError(t, err)
		}
		assert.Equal(t, c.want, typed(t, n, c.shape, c.text), "%q under %q", c.text, c.pattern)
	}
}

func TestDatePatternNeedsAWholeDate(t *testing.T) {
	for _, letters := range []string{"mm/dd/yyyy", "MM/DD/yyyy", "dd/MM", ""} {
		_, err := datum.NewDatePattern(letters)
		assert.ErrorContains(t, err, "MM for the month", letters)
	}
}

func TestNotationAllocatesNothing(t *testing.T) {
	money, err := datumops.NewDecimal(9, 2)
	require.NoError(t, err)
	source := datumops.TextSource{Notation: &datum.Notation{Mark: datum.CommaMark}}
	for shape, text := range map[*datum.Shape][]byte{
		shapes.Long: []byte("1.200,0"), shapes.Double: []byte("1.234,5"), money: []byte("-1.234,500"), shapes.Timestamp: []byte("31 Jan 2020 9:05"),
	} {
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			source.Reset(text)
			err = datumops.CopyScalar(datum.Discard{}, &source, shape)
		}), shape.Name)
		require.NoError(t, err)
	}
}
