package core

// Problem is a finding that has no object or severity yet.
type Problem struct {
	Code            Code
	Message, Remedy Message
}

// Fix gives the problem another remedy.
func (p *Problem) Fix(remedy Message) *Problem {
	p.Remedy = remedy
	return p
}

// About gives the finding.
func (p *Problem) About(object Ref, severity Severity) Finding {
	return Finding{Code: p.Code, Severity: severity, Object: object, Message: p.Message, Remedy: p.Remedy}
}

// ProblemWording is the words of one problem: what is wrong, and what to do.
type ProblemWording struct {
	code            Code
	message, remedy Wording
}

// DefineProblem is DefineMessage for a finding of that code. The remedy may be empty.
func DefineProblem(code Code, name, message, remedy string) ProblemWording {
	wording := ProblemWording{code: code, message: DefineMessage(name, message)}
	if remedy != "" {
		wording.remedy = DefineMessage(name+".remedy", remedy)
	}
	return wording
}

// With gives the problem. The values of the message come first, and then those of the remedy.
func (w ProblemWording) With(values ...any) *Problem {
	own := min(w.message.ValueCount(), len(values))
	return &Problem{Code: w.code, Message: w.message.With(values[:own]...), Remedy: w.remedy.With(values[own:]...)}
}
