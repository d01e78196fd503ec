package kind

import (
	"fmt"
	"math"

	"oneplan/core"
)

// Trouble gives one that is about the object.
func (l Listed) Trouble(code core.TroubleCode, text, advice string, remedy ...string) []core.Trouble {
	return []core.Trouble{{Object: l.Ref, Code: code, Text: l.Masker().Scrub(text), Advice: advice, Remedy: remedy}}
}

// Roomier gives a limit of which an amount takes up clearly less than NearlyFull.
func Roomier(used float64) float64 {
	const share = 0.7
	return math.Ceil(used / share)
}

// Percent gives a share for people.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
