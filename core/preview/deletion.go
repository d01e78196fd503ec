package preview

import (
	"fmt"
	"strconv"
	"strings"

	"oneplan/core"
)

var lostWith = map[core.Kind]string{
	core.KindUser:    "password, login tokens, SSH keys, tags, quotas and access rules",
	core.KindGroup:   "tags, quotas, access rules and its place in VDCs",
	core.KindHost:    "tags, reservations, access rules and its place in VDCs; the machine is not touched",
	core.KindCluster: "tags, reservations, access rules and its place in VDCs",
}

// lossesOf lists what goes with an object that is deleted. For a VM, that is what its first step relies on.
func lossesOf(change core.Change) (rows []Row) {
	lose := func(what string) { rows = append(rows, Row{Field: "loses", After: Safe(what)}) }
	if change.Object.Kind != core.KindVM {
		lose(lostWith[change.Object.Kind])
		return rows
	}
	nouns := map[core.Key]string{core.KeyDisks: "disk: ", core.KeySnapshots: "snapshot: ", core.KeyNetworks: "address: "}
	for _, condition := range change.Steps[0].Expects {
		if noun := nouns[condition.Field.Key]; noun != "" && !condition.Value.IsAbsent() {
			for item := range strings.SplitSeq(condition.Value.Reveal(), "; ") {
				lose(noun + item)
			}
		}
	}
	if from, _, _ := change.Steps[0].Transition(); from.HoldsMemory() {
		lose("what is in its memory")
	}
	lose("its context and tags")
	return rows
}

// Challenge is what a person has to type before a plan deletes anything. The zero Challenge is that of a plan that does not.
type Challenge struct{ Question, answer string }

// ChallengeOf asks for the name of the one object that is deleted, or for the count of several.
func ChallengeOf(plan *core.Plan) Challenge {
	switch deleted := plan.Deleted(); len(deleted) {
	case 0:
		return Challenge{}
	case 1:
		return Challenge{fmt.Sprintf("This deletes %s for good. Type its name", Safe(deleted[0].String())), Safe(deleted[0].Name)}
	default:
		return Challenge{fmt.Sprintf("This deletes %d objects for good. Type their number", len(deleted)), strconv.Itoa(len(deleted))}
	}
}

// IsMet reports whether the typed text allows the deletions.
func (c Challenge) IsMet(typed string) bool {
	return core.Composed(strings.TrimSpace(typed)) == core.Composed(strings.TrimSpace(c.answer))
}
