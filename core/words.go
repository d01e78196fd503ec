package core

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"
)

// DidYouMean suggests the candidate that is closest to a wrong word, or gives fallback.
func DidYouMean[S ~string](word S, candidates []S, fallback Message) Message {
	const longestWord = 256
	if len(word) > longestWord {
		return fallback
	}
	var best S
	lower := strings.ToLower(string(word))
	bestDistance := min(3, (len(word)+1)/2) + 1
	for _, candidate := range candidates {
		distance := levenshtein.Distance(lower, strings.ToLower(string(candidate)), nil)
		if candidate != word && (distance < bestDistance || distance == bestDistance && candidate < best) {
			best = candidate
			bestDistance = distance
		}
	}
	if best == "" {
		return fallback
	}
	return msgDidYouMean.With(best)
}

// OneOfThese is DidYouMean for a word that the server does not have, where it has only a few.
func OneOfThese[S ~string](word S, known []S) Message {
	return DidYouMean(word, known, msgItHas.With(List(known, "and")))
}

// IsTypoOf reports whether a word differs from another by no more than a slip of the fingers.
func IsTypoOf(word, other string) bool {
	const most = 2
	if len(word) > len(other)+most {
		return false
	}
	// In a short word, two changes make another word, unless they swap two letters.
	distance := levenshtein.Distance(word, other, nil)
	isSwap := slices.Equal(slices.Sorted(slices.Values([]rune(word))), slices.Sorted(slices.Values([]rune(other))))
	return distance < most || distance == most && (isSwap || len(word) >= len("memory"))
}

// List joins words as in a sentence: "a, b or c".
func List[S ~string](words []S, conjunction string) string {
	var text strings.Builder
	for i, word := range words {
		switch {
		case i > 0 && i == len(words)-1:
			text.WriteString(" " + conjunction + " ")
		case i > 0:
			text.WriteString(", ")
		}
		text.WriteString(string(word))
	}
	return text.String()
}

// Some names the first few of the words, and counts the rest.
func Some(words []string) string {
	const named = 8
	if len(words) > named {
		words = append(slices.Clone(words[:named]), fmt.Sprint(len(words)-named, " more"))
	}
	return List(words, "and")
}

// Count gives a number with its noun, as in "1 VM" and "2 VMs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var (
	msgDidYouMean = DefineMessage("core.did-you-mean", "Did you mean %q?")
	msgItHas      = DefineMessage("core.it-has", "It has %s.")
)

// MomentLayouts are the ways in which people type a date with a time.
var MomentLayouts = []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04"}
