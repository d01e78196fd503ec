package engine

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// tokenFallsShort gives the problem of a login that may end between a change's step i and the step that takes
// it back, or nil.
func tokenFallsShort(caller core.Caller, change plan.Change, i int) *core.FindingText {
	needed := change.TimeToRestore(i)
	left := time.Until(caller.Expires)
	if caller.Expires.IsZero() || needed == 0 || left > needed {
		return nil
	}
	return msgTokenEnds.With(value.Duration(max(left, 0).Round(time.Second)), value.Duration(needed))
}

// TokenBlockers tells of the VMs that the caller's login may not last to bring back.
func TokenBlockers(caller core.Caller, p *plan.Plan) (findings []core.Finding) {
	if caller.Expires.IsZero() {
		return nil
	}
	for _, change := range p.Changes {
		first := slices.IndexFunc(change.Steps, plan.Step.IsMove)
		if first < 0 {
			continue
		}
		if problem := tokenFallsShort(caller, change, first); problem != nil {
			findings = append(findings, problem.About(change.Object, core.Blocker))
		}
	}
	return findings
}

var msgTokenEnds = core.DefineFinding(core.CodeTokenExpires, "engine.token-ends",
	"your login token ends in %s, and it can take %s to bring the VM back.",
	"Sign in again, for example with oneuser login --force, or set a shorter timeout.")
