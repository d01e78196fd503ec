// Package planner works out the steps that take a cloud from what it is to what was asked for, and
// all that would stop them. It is pure: what it lacks, it asks to have read.
package planner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
)

// storeTimeout is for steps that only change the server's database.
const storeTimeout = core.Duration(time.Minute)

// label names an object that may not exist yet.
type label struct {
	kind core.Kind
	name string
}

// draft is the plan so far. The planners of all zones add to one.
type draft struct {
	plan *core.Plan
	// made holds the objects that it creates, and toDelete those that it is to delete.
	made     map[label]core.Ref
	toDelete map[label]*subject
	// lastOf and blocked go by Ref.Key.
	lastOf   map[string]core.StepID
	blocked  map[string]bool
	lastStep core.StepID
	// textBytes is the size of the texts in its edits.
	textBytes int
}

// planner plans one zone.
type planner struct {
	*draft
	cloud      *core.Snapshot
	site       *core.Site
	needs      core.Needs
	otherZones map[core.ID]*planner

	// What the changes so far will bring about, for those that build on them.
	belongings  map[string]belonging
	takenImages map[core.ID]bool
	takenLeases map[lease]bool
	foldedNames map[core.Kind]map[string]string
	createsVMs  bool
	newOwners   map[core.ID]string
	newVMs      map[string][]*core.VM
	settings    map[string]*plannedSettings
	addsHosts   bool
	platform    []core.StepID
	quotas      map[core.Read]plannedQuotas
	ledger      map[meterKey]*meter
	members     map[membership]bool
	drains      []*drain
	hostMoves   []hostMove
	// leaving holds the VMs that migrate, and placed the new host, or NoID, of those that have been booked.
	leaving map[core.ID]bool
	placed  map[core.ID]core.ID
	// unplaced is the CPU and memory of the VMs so far that the scheduler is to find hosts for.
	unplaced map[core.Key]float64
	turns    map[string]int

	vmsByOwner  map[core.Read][]*core.VM
	hostsByVM   map[core.ID]core.ID
	suggestions int
	// directoryNames gives users' stored names by those that people know, in lower case.
	directoryNames map[string]string
}

// Plan gives the plan for the intents. It is whole only if nothing is left to read.
func Plan(intents core.Intents, cloud *core.Snapshot) (*core.Plan, core.Needs) {
	return newPlanner(cloud).planAll(intents)
}

func newPlanner(cloud *core.Snapshot) *planner {
	return &planner{
		cloud: cloud, site: &cloud.Site, needs: core.NewNeeds(),
		draft: &draft{
			plan: &core.Plan{Cloud: cloud.Site.Cloud, Zone: cloud.Site.Zone, Changes: []core.Change{}, Findings: []core.Finding{}},
			made: map[label]core.Ref{}, toDelete: map[label]*subject{}, lastOf: map[string]core.StepID{}, blocked: map[string]bool{},
		},
		otherZones: map[core.ID]*planner{}, belongings: map[string]belonging{}, takenImages: map[core.ID]bool{},
		takenLeases: map[lease]bool{}, foldedNames: map[core.Kind]map[string]string{},
		newOwners: map[core.ID]string{}, newVMs: map[string][]*core.VM{}, settings: map[string]*plannedSettings{},
		quotas: map[core.Read]plannedQuotas{}, ledger: map[meterKey]*meter{}, members: map[membership]bool{},
		leaving: map[core.ID]bool{}, placed: map[core.ID]core.ID{}, unplaced: map[core.Key]float64{},
	}
}

func (p *planner) planAll(intents core.Intents) (*core.Plan, core.Needs) {
	p.plan.Findings = append(p.plan.Findings, intents.Warnings...)
	intents = p.withStoredUserNames(intents)
	p.planClusters(intents.Clusters)
	p.planHosts(intents.Hosts)
	p.planUsers(intents.Users, p.planGroups(intents.Groups))
	p.planQuotas(intents.Quotas)
	p.planRollouts(intents.Rollouts)
	p.planVMs(intents)
	p.endDrains()
	p.checkHostMoves()
	p.planDeletions()
	p.attachFindings()
	p.tellOfLeftOut()
	return p.plan, p.allNeeds()
}

// attachFindings gives each finding its object as the change has it: the id, or the step that creates it, may have come later.
func (p *planner) attachFindings() {
	objects := map[string]core.Ref{}
	for _, change := range p.plan.Changes {
		objects[change.Object.Key()] = change.Object
	}
	for i, finding := range p.plan.Findings {
		p.plan.Findings[i].Object = cmp.Or(objects[finding.Object.Key()], finding.Object)
	}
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
