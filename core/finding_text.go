package core

// FindingText is a finding that has no object or severity yet.
type FindingText struct {
	Code            Code
	Message, Remedy Message
}

// Fix gives it another remedy.
func (p *FindingText) Fix(remedy Message) *FindingText {
	p.Remedy = remedy
	return p
}

// About gives the finding.
func (p *FindingText) About(object Ref, severity Severity) Finding {
	return Finding{Code: p.Code, Severity: severity, Object: object, Message: p.Message, Remedy: p.Remedy}
}

// FindingWording is the words of one finding: what is wrong, and what to do.
type FindingWording struct {
	code            Code
	message, remedy Wording
}

// DefineFinding is DefineMessage for a finding of that code. The remedy may be empty.
func DefineFinding(code Code, name, message, remedy string) FindingWording {
	wording := FindingWording{code: code, message: DefineMessage(name, message)}
	if remedy != "" {
		wording.remedy = DefineMessage(name+".remedy", remedy)
	}
	return wording
}

// With gives the text. The values of the message come first, and then those of the remedy.
func (w FindingWording) With(values ...any) *FindingText {
	own := min(w.message.ValueCount(), len(values))
	return &FindingText{Code: w.code, Message: w.message.With(values[:own]...), Remedy: w.remedy.With(values[own:]...)}
}
