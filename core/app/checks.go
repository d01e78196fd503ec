package app

import (
	"errors"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
)

// ErrNoProbing refuses a plan whose health checks this program cannot make.
var ErrNoProbing = errors.New("the plan has tcp or http checks, and this dashboard was started without --probe-network")

func (a *App) lacksProber(p *plan.Plan) bool {
	connects := func(change plan.Change) bool { return change.ChecksGuest(plan.Checks.Connects) }
	return a.Engine.Prober == nil && slices.ContainsFunc(p.Changes, connects)
}

// probeBlockers tells of the checks that this program may not make. The cloud may be nil.
func (a *App) probeBlockers(p *plan.Plan, cloud *core.Snapshot) (findings []core.Finding) {
	if a.lacksProber(p) {
		return []core.Finding{msgNoProbeNetwork.With().About(core.Ref{}, core.Blocker)}
	}
	for _, change := range p.Changes {
		if cloud == nil || !change.ChecksGuest(plan.Checks.Connects) {
			continue
		}
		vm, status := core.Objects[core.Object]{Kind: change.Object.Kind}.Get(cloud, change.Object.ID)
		if status != core.Seen || len(plan.LeasesOf(vm)) == 0 {
			continue
		}
		if _, mayConnect := a.Engine.ProbeAddress(vm); !mayConnect {
			findings = append(findings,
				msgOutsideProbeNetwork.With(vm.Value(plan.LeasesField)).About(change.Object, core.Blocker))
		}
	}
	return findings
}

var (
	msgNoProbeNetwork = core.DefineFinding(core.CodeCannotCheck, "app.no-probe-network",
		"it has tcp or http checks, and this dashboard connects to no guest.",
		"Start oneweb with --probe-network, or apply the plan with onetui.")
	msgOutsideProbeNetwork = core.DefineFinding(core.CodeCannotCheck, "app.outside-probe-network",
		"its health checks may not connect to %s.",
		"The dashboard connects only within its --probe-network, and nothing connects to a link-local address.")
)
