package kind

import (
	"fmt"
	"math"

	"oneplan/core"
)

// Problem gives one that is about the object.
func (l Listed) Problem(code core.ProblemCode, text, advice string, remedy ...string) []core.Problem {
	return []core.Problem{{Object: l.Ref, Code: code, Text: l.Masker().Scrub(text), Advice: advice, Remedy: remedy}}
}

// Roomier gives a limit of which an amount takes up clearly less than NearlyFull.
func Roomier(used float64) float64 {
	const share = 0.7
	return math.Ceil(used / share)
}

// Percent gives a share for people.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
