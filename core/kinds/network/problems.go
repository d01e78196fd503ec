package network

import (
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

func problems(l kind.Listed) []core.Problem {
	network := networkOf(l.Object)
	size := network.Size()
	switch {
	case network.State == "ERROR":
		return l.Problem(core.ProblemFailed, "it is in ERROR: "+network.Status().Complaint().String(),
			"Remove the cause, and run onevnet recover.")
	case len(network.Failed) > 0:
		return l.Problem(core.ProblemUnreached,
			"its settings have not reached the VMs "+model.SomeIDs(network.Failed)+".",
			"Look at their logs, and send the settings again.", string(model.KeyUnreached)+"=true")
	case size == 0 || network.Leased/size < kind.NearlyFull:
		return nil
	}
	text := fmt.Sprintf("%s of its %s addresses are taken.", value.Number(network.Leased), value.Number(size))
	more := kind.Roomier(network.Leased) - size
	if network.Parent != core.NoID {
		return l.Problem(core.ProblemFull, text, "Reserve more.", "reservation_size="+value.Number(size+more))
	}
	last := network.Ranges[len(network.Ranges)-1]
	record := last.Record()
	holdsFirst := func(key core.Key) bool { return record[key] == last.First() }
	key := rangeBlock.Keys[slices.IndexFunc(rangeBlock.Keys, holdsFirst)]
	return l.Problem(core.ProblemFull, text, "Make its last range longer, if nothing else uses the addresses after it.",
		fmt.Sprintf("address_range.%s=%s", key, last.First()), "address_range.size="+value.Number(last.Size()+more))
}

// observeRanges notes which secrets they have. It marks the holds as unread for a user, to whom the server shows only
// some of the leases.
func observeRanges(l kind.Listed, state *history.ObjectState) {
	for _, secret := range secretsOfRanges(l) {
		state.Add(history.Fact{Field: secret.Field, Value: secret.Value})
	}
	if !l.Cloud.Site.Caller.IsAdmin() {
		state.Unread = append(state.Unread, model.SectionHeld)
	}
}
