package storage

import (
	"fmt"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

func imageProblems(l kind.Listed) []core.Problem {
	switch status := l.Object.Status(); {
	case status.Phase == core.Broken:
		return l.Problem(core.ProblemFailed, "it is in ERROR: "+status.Complaint().String(),
			"If its data is whole, enable it. Otherwise delete it.", "enabled=true")
	case l.BusyFor > 4*core.StuckAfter:
		return l.Problem(core.ProblemStuck, fmt.Sprintf("it has been %s for hours.", status.State),
			"Look at oned's log for its copy. If that has died, delete the image.")
	}
	return nil
}

func datastoreProblems(l kind.Listed) []core.Problem {
	datastore := datastoreOf(l.Object)
	room := datastore.Room
	if room.Total <= 0 || room.Used/room.Total < kind.NearlyFull {
		return nil
	}
	text := fmt.Sprintf("it is %s full; %s are left.", kind.Percent(room.Used/room.Total),
		kind.Brief(value.UnitMB, room.Total-room.Used))
	if datastore.Type == model.HoldsVMs && datastore.Enabled {
		return l.Problem(core.ProblemFull, text, "Give it more room. If it is disabled, no new VM goes there.",
			"enabled=false")
	}
	return l.Problem(core.ProblemFull, text, "Give it more room, or delete images that no VM has.")
}
