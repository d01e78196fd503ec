package kind

import (
	"slices"

	"oneplan/core"
)

// Fit says how one key of a block compares with a part that an object has.
type Fit uint8

// The fits, from the best to the worst.
const (
	// Same says that the part has the block's value.
	Same Fit = iota
	// Changeable says that it has another value or none, and that the block may still mean it.
	Changeable
	// Other says that the block does not mean this part.
	Other
)

// SameIf gives Same or Other.
func SameIf(isSame bool) Fit {
	if isSame {
		return Same
	}
	return Other
}

// Matcher decides which of an object's disks, NICs, ranges, roles, snapshots or schedules each block means.
//
// A block means a part that has all the keys which it gives. Beside an id, keys may be Changeable too. The blocks that
// say most choose first, then those that delete, and then the others. A block that is left without a part takes a free
// one for which no key is Other and at least one is Same, unless it deletes. Blocks that repeat each other's keys mean
// one part each, in the order of both.
type Matcher struct {
	// Parts counts the object's parts. Each is known by its place among them.
	Parts int
	// Keys are the attributes that tell parts apart, beside the id. Many parts may have one value for a Vague key.
	Keys, Vague []core.Key
	// Compare is asked about each of the Keys that a block gives, and about core.KeyID if the block has an id.
	// For a block that has none of those, it is asked about the empty key.
	Compare func(place int, block PartWishes, key core.Key) Fit
	// MayShare lets a block mean a part that another block has taken, if no free one fits.
	MayShare bool
	// MeansAll says that a block means every part that fits it, and not only the first.
	MeansAll bool
}

// Match is a block with the parts that it can mean.
type Match struct {
	PartWishes
	// Places are those of the parts that fit. It is empty if the object has no such part.
	Places []int
	// IsSecondChoice says that the part differs in a Changeable key.
	IsSecondChoice bool
}

// Place gives that of the first part that fits, or -1.
func (m Match) Place() int {
	if len(m.Places) == 0 {
		return -1
	}
	return m.Places[0]
}

// matching is one use of a Matcher.
type matching struct {
	Matcher
	// isDeleted holds the parts that a block names exactly, and deletes.
	isTaken, isDeleted []bool
	// repeats counts the blocks that have each first label.
	repeats map[string]int
}

// Match gives a Match for each block, in their order, and the places of the parts that no block means.
func (m Matcher) Match(blocks []PartWishes) (matches []Match, unlisted []int) {
	const exactTurn, deletingTurn, lastTurn = 0, 1, 2
	turnOf := func(block PartWishes) int {
		switch {
		case m.isExact(block):
			return exactTurn
		case block.Deletes():
			return deletingTurn
		}
		return lastTurn
	}
	own := matching{m, make([]bool, m.Parts), make([]bool, m.Parts), map[string]int{}}
	for _, block := range blocks {
		own.repeats[block.firstLabel()]++
	}
	matches = make([]Match, len(blocks))
	for turn := range lastTurn + 1 {
		for i, block := range blocks {
			if turnOf(block) == turn {
				matches[i] = Match{PartWishes: block, Places: own.firstChoice(block)}
			}
		}
	}
	for i, match := range matches {
		if match.Places == nil && !match.Deletes() {
			matches[i].Places = own.secondChoice(match.PartWishes)
			matches[i].IsSecondChoice = matches[i].Places != nil
		}
	}
	for place, isTaken := range own.isTaken {
		if !isTaken {
			unlisted = append(unlisted, place)
		}
	}
	return matches, unlisted
}

// keysOf lists those that a block gives.
func (m Matcher) keysOf(block PartWishes) (keys []core.Key) {
	if block.ID() != core.NoID {
		keys = append(keys, core.KeyID)
	}
	for _, key := range m.Keys {
		if block.Text(key) != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func (m Matcher) isExact(block PartWishes) bool {
	return slices.ContainsFunc(m.keysOf(block), func(key core.Key) bool { return !slices.Contains(m.Vague, key) })
}

// fitOf gives the worst and the best fit of those keys.
func (m Matcher) fitOf(place int, block PartWishes, keys []core.Key) (worst, best Fit) {
	best = Other
	for _, key := range keys {
		fit := m.Compare(place, block, key)
		if fit == Other {
			return Other, Other
		}
		worst = max(worst, fit)
		best = min(best, fit)
	}
	return worst, best
}

func (m matching) firstChoice(block PartWishes) []int {
	keys := m.keysOf(block)
	isExact := m.isExact(block)
	if keys == nil && block.firstLabel() != "" {
		keys = []core.Key{""}
	}
	var free, shared []int
	for place := range m.Parts {
		worst, _ := m.fitOf(place, block, keys)
		isNamedByID := worst == Changeable && block.ID() != core.NoID && m.Compare(place, block, core.KeyID) == Same
		switch {
		case worst != Same && (!isNamedByID || block.Deletes()):
		case !m.isTaken[place], m.MeansAll:
			free = append(free, place)
		// What one block deletes by its address, another may add anew.
		case m.MayShare && (isExact || !block.Deletes() && !m.isDeleted[place]):
			shared = append(shared, place)
		}
	}
	if isRepeated := !isExact && block.firstLabel() != "" && m.repeats[block.firstLabel()] > 1; isRepeated {
		free = free[:min(len(free), 1)]
	} else if free == nil {
		free = shared
	}
	for i, place := range free {
		if i == 0 || m.MeansAll {
			m.isTaken[place] = true
			m.isDeleted[place] = m.isDeleted[place] || isExact && block.Deletes()
		}
	}
	return free
}

func (m matching) secondChoice(block PartWishes) []int {
	keys := m.keysOf(block)
	for place, isTaken := range m.isTaken {
		if worst, best := m.fitOf(place, block, keys); !isTaken && worst == Changeable && best == Same {
			m.isTaken[place] = true
			return []int{place}
		}
	}
	return nil
}

// At gives the items at those places.
func At[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}
