package core

// Tone is the meaning of a piece of text, which a front end may give a colour.
type Tone uint8

// The tones.
const (
	Normal Tone = iota
	Strong
	Faint
	Good
	Careful
	Bad
)
