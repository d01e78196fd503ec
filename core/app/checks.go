package app

import (
	"errors"
	"slices"

	"oneplan/core"
)

// ErrNoProbing refuses a plan whose health checks this program cannot make.
var ErrNoProbing = errors.New("the plan has tcp or http checks, and this dashboard was started without --probe-network")

func (a *App) lacksProber(plan *core.Plan) bool {
	connects := func(change core.Change) bool { return change.ChecksGuest(core.Checks.Connects) }
	return a.Engine.Prober == nil && slices.ContainsFunc(plan.Changes, connects)
}

// probeBlockers tells of the checks that this program may not make. The cloud may be nil.
func (a *App) probeBlockers(plan *core.Plan, cloud *core.Snapshot) (findings []core.Finding) {
	if a.lacksProber(plan) {
		return []core.Finding{msgNoProbeNetwork.With().About(core.Ref{}, core.Blocker)}
	}
	for _, change := range plan.Changes {
		if cloud == nil || !change.ChecksGuest(core.Checks.Connects) {
			continue
		}
		vm, status := core.Objects[core.Object]{Kind: change.Object.Kind}.Get(cloud, change.Object.ID)
		if status != core.Seen || len(core.LeasesOf(vm)) == 0 {
			continue
		}
		if _, mayConnect := a.Engine.ProbeAddress(vm); !mayConnect {
			findings = append(findings,
				msgOutsideProbeNetwork.With(vm.Value(core.LeasesField)).About(change.Object, core.Blocker))
		}
	}
	return findings
}

var (
	msgNoProbeNetwork = core.DefineProblem(core.CodeCannotCheck, "app.no-probe-network",
		"it has tcp or http checks, and this dashboard connects to no guest.",
		"Start oneweb with --probe-network, or apply the plan with onetui.")
	msgOutsideProbeNetwork = core.DefineProblem(core.CodeCannotCheck, "app.outside-probe-network",
		"its health checks may not connect to %s.",
		"The dashboard connects only within its --probe-network, and nothing connects to a link-local address.")
)
