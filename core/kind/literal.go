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

// Fault is what is wrong with a part of a spec or a form, and what to do about it. It is shown and never stored.
type Fault struct {
	Cause, Remedy string
	// At is set where the fault lies with one attribute of a block.
	At core.Origin
}

// Faultf makes a fault.
func Faultf(format string, args ...any) *Fault { return &Fault{Cause: fmt.Sprintf(format, args...)} }

// Fix gives the fault its remedy.
func (f *Fault) Fix(format string, args ...any) *Fault {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// Of gives the fault as a whole sentence, if its cause completes "NAME ...".
func (f *Fault) Of(name string) *Fault { return Faultf("%s %s.", name, f.Cause).Fix("%s", f.Remedy) }

// Finding gives the blocker for the fault.
func (f *Fault) Finding(code core.Code, origin core.Origin) core.Finding {
	return core.Finding{
		Code:     code,
		Severity: core.Blocker,
		Origin:   cmp.Or(f.At, origin),
		Message:  core.Verbatim(f.Cause),
		Remedy:   core.Verbatim(f.Remedy),
	}
}

func (f *Fault) Error() string { return f.Cause }

// Suggest gives the remedy for a wrong word: the closest of the known ones, or else otherwise.
func Suggest[S ~string](word S, known []S, otherwise string) string {
	return core.DidYouMean(word, known, core.Verbatim(otherwise)).String()
}

// CannotBe starts the fault for a value that is not what was wanted.
func CannotBe(literal Literal) *Fault {
	const longest = 60
	switch literal.Form {
	case FormNull:
		return Faultf("cannot be removed with null")
	case FormOther:
		return Faultf("cannot be a list or a map")
	case FormText:
		return Faultf("cannot be %.*q", longest, literal.Text)
	default:
		return Faultf("cannot be %.*s", longest, literal.Text)
	}
}
