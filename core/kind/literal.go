package kind

import (
	"cmp"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// Literal is a value as a spec or a form gives it. What is typed into a form is a text.
type Literal struct {
	// Text has no outer blanks.
	Text string
	Form Form
}

// Form is what a literal is written as.
type Form uint8

// The forms. FormOther is a list or a map.
const (
	FormText Form = iota
	FormNumber
	FormBool
	FormNull
	FormOther
)

// Typed gives the literal for what a person has typed. An absent value is null.
func Typed(val value.Value) Literal {
	if val.IsAbsent() {
		return Literal{Form: FormNull}
	}
	return Literal{Text: value.Composed(strings.TrimSpace(val.Reveal()))}
}

// SpecError is what is wrong with a part of a spec or a form, and what to do about it. It is shown and never stored.
type SpecError struct {
	Cause, Remedy string
	// At is set where the fault lies with one attribute of a block.
	At core.Origin
}

// SpecErrorf makes a fault.
func SpecErrorf(format string, args ...any) *SpecError {
	return &SpecError{Cause: fmt.Sprintf(format, args...)}
}

// Fix gives the fault its remedy.
func (f *SpecError) Fix(format string, args ...any) *SpecError {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// Of gives the fault as a whole sentence, if its cause completes "NAME ...".
func (f *SpecError) Of(name string) *SpecError {
	return SpecErrorf("%s %s.", name, f.Cause).Fix("%s", f.Remedy)
}

// Finding gives the blocker for the fault.
func (f *SpecError) Finding(code core.Code, origin core.Origin) core.Finding {
	return core.Finding{
		Code:     code,
		Severity: core.Blocker,
		Origin:   cmp.Or(f.At, origin),
		Message:  core.Verbatim(f.Cause),
		Remedy:   core.Verbatim(f.Remedy),
	}
}

func (f *SpecError) Error() string { return f.Cause }

// Suggest gives the remedy for a wrong word: the closest of the known ones, or else otherwise.
func Suggest[S ~string](word S, known []S, otherwise string) string {
	return core.DidYouMean(word, known, core.Verbatim(otherwise)).String()
}

// CannotBe starts the fault for a value that is not what was wanted.
func CannotBe(literal Literal) *SpecError {
	const longest = 60
	switch literal.Form {
	case FormNull:
		return SpecErrorf("cannot be removed with null")
	case FormOther:
		return SpecErrorf("cannot be a list or a map")
	case FormText:
		return SpecErrorf("cannot be %.*q", longest, literal.Text)
	default:
		return SpecErrorf("cannot be %.*s", longest, literal.Text)
	}
}
