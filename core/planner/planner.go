// Package planner works out the steps that take a cloud from what it is to what was asked for, and
// all that would stop them. It is pure: what it lacks, it asks to have read.
package planner

import (
	"fmt"
	"slices"
	"time"

	"oneplan/core"
)

// storeTimeout is for steps that only change the server's database.
const storeTimeout = core.Duration(time.Minute)

type planner struct {
	cloud *core.Snapshot
	site  *core.Site
	needs core.Needs
	plan  *core.Plan
	steps core.StepID

	// What the changes so far will bring about, for those that build on them.
	newClusters   map[string]core.Ref
	clusterChange map[string]core.StepID
	settings      map[core.Ref]*plannedSettings
	addsHosts     bool
	platform      []core.StepID
	quotas        map[core.Read]plannedQuotas
	ledger        map[meterKey]*meter
	members       map[membership]bool
	drains        []*drain
	hostMoves     []hostMove
	// leaving holds the VMs that migrate, and placed the new host, or NoID, of those that have been booked.
	leaving map[core.ID]bool
	placed  map[core.ID]core.ID
	// unplaced is the CPU and memory of the VMs so far that the scheduler is to find hosts for.
	unplaced map[core.Key]float64
	turns    map[string]int
	blocked  map[core.Ref]bool

	vmsByOwner  map[core.Read][]*core.VM
	hostsByVM   map[core.ID]core.ID
	suggestions int
}

// Plan gives the plan for the intents. It is whole only if nothing is left to read.
func Plan(intents core.Intents, cloud *core.Snapshot) (*core.Plan, core.Needs) {
	return newPlanner(cloud).planAll(intents)
}

func newPlanner(cloud *core.Snapshot) *planner {
	return &planner{
		cloud: cloud, site: &cloud.Site, needs: core.NewNeeds(),
		plan:        &core.Plan{Cloud: cloud.Site.Cloud, Zone: cloud.Site.Zone, Changes: []core.Change{}, Findings: []core.Finding{}},
		newClusters: map[string]core.Ref{}, clusterChange: map[string]core.StepID{}, settings: map[core.Ref]*plannedSettings{},
		quotas: map[core.Read]plannedQuotas{}, ledger: map[meterKey]*meter{}, members: map[membership]bool{},
		leaving: map[core.ID]bool{}, placed: map[core.ID]core.ID{}, unplaced: map[core.Key]float64{}, blocked: map[core.Ref]bool{},
	}
}

func (p *planner) planAll(intents core.Intents) (*core.Plan, core.Needs) {
	p.planClusters(intents.Clusters)
	p.planHosts(intents.Hosts)
	p.planQuotas(intents.Quotas)
	p.planRollouts(intents.Rollouts)
	p.planVMs(intents)
	p.endDrains()
	p.checkHostMoves()
	p.tellOfLeftOut()
	return p.plan, p.needs
}

// tellOfLeftOut gives each object that the plan goes without one kind of finding: why.
func (p *planner) tellOfLeftOut() {
	p.plan.Findings = slices.DeleteFunc(p.plan.Findings, func(f core.Finding) bool { return p.cloud.LeftOut.Has(f.Object) })
	for _, blockers := range sorted(p.cloud.LeftOut) {
		for _, f := range blockers {
			f.Message, f.Object.CreatedBy = fmt.Sprintf("it is blocked (%s): %s", f.Code, f.Message), 0
			f.Code, f.Severity = core.CodeLeftOut, core.Warning
			p.plan.Findings = append(p.plan.Findings, f)
		}
	}
}

func (s *subject) isLeftOut() bool { return s.cloud.LeftOut.Has(s.ref) }

// subject is the object that findings and steps are being gathered for.
type subject struct {
	*planner
	ref    core.Ref
	origin core.Origin
	steps  []core.Step
}

func (p *planner) about(kind core.Kind, named core.Named, origin core.Origin) *subject {
	return &subject{planner: p, ref: p.refTo(kind, named), origin: origin}
}

func (p *planner) refTo(kind core.Kind, named core.Named) core.Ref {
	return core.Ref{Zone: p.site.Zone, Kind: kind, ID: named.ID, Name: named.Name}
}

func unresolved(name string) core.Named { return core.Named{ID: core.NoID, Name: name} }

// problem is a finding that has no object or severity yet.
type problem struct {
	code            core.Code
	message, remedy string
}

func problemf(code core.Code, format string, args ...any) *problem {
	return &problem{code: code, message: fmt.Sprintf(format, args...)}
}

func (p *problem) fix(format string, args ...any) *problem {
	p.remedy = fmt.Sprintf(format, args...)
	return p
}

func (s *subject) block(origin core.Origin, p *problem) { s.report(core.Blocker, origin, p) }
func (s *subject) warn(origin core.Origin, p *problem)  { s.report(core.Warning, origin, p) }
func (s *subject) note(p *problem)                      { s.report(core.Note, s.origin, p) }

func (s *subject) report(severity core.Severity, origin core.Origin, p *problem) {
	if origin == (core.Origin{}) {
		origin = s.origin
	}
	s.blocked[s.ref] = s.blocked[s.ref] || severity == core.Blocker
	s.plan.Findings = append(s.plan.Findings, core.Finding{
		Code: p.code, Severity: severity, Object: s.ref, Origin: origin, Message: p.message, Remedy: p.remedy,
	})
}

// store adds a step that changes only the server's database, unless it has nothing to set.
func (s *subject) store(op core.Op, edits ...core.Edit) {
	if len(edits) > 0 {
		s.steps = append(s.steps, core.Step{Op: op, Sets: edits, When: core.OnSuccess, Await: core.AwaitStored, Timeout: storeTimeout})
	}
}

// create starts the steps of an object that does not exist. It must be the next one committed.
func (s *subject) create(edits ...core.Edit) {
	s.ref.CreatedBy = s.planner.steps + 1
	s.store(core.OpCreate, append([]core.Edit{{Field: core.Field{Key: core.KeyName}, After: core.Plain(s.ref.Name)}}, edits...)...)
}

// commit numbers the steps and adds them to the plan. It gives the last one, or 0 if there is none.
func (s *subject) commit(detail string, after []core.StepID) core.StepID {
	if len(s.steps) == 0 {
		return 0
	}
	for i := range s.steps {
		s.planner.steps++
		s.steps[i].ID = s.planner.steps
	}
	s.steps[0].After = distinct(after)
	s.plan.Changes = append(s.plan.Changes, core.Change{Object: s.ref, Detail: detail, Steps: s.steps})
	return s.planner.steps
}
