package app

import (
	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// objectsIn gives those that a plan changes, and then those that it only has findings about.
func objectsIn(plan *plan.Plan) (objects []core.Ref) {
	for _, change := range plan.Changes {
		objects = append(objects, change.Object)
	}
	for _, finding := range plan.Findings {
		if finding.Object.Kind != "" {
			objects = append(objects, finding.Object)
		}
	}
	return objects
}

// keepingObjectsOf makes a request mean the objects that it meant in a former plan. What a name or a match means
// depends on who plans, and on when.
func keepingObjectsOf(former *plan.Plan, request plan.Request, caller core.Caller) plan.Request {
	ids := map[core.Kind][]core.ID{}
	for _, object := range objectsIn(former) {
		if object.ID != core.NoID {
			ids[object.Kind] = append(ids[object.Kind], object.ID)
		}
	}
	owners := map[core.Ref][]string{}
	for _, change := range former.Changes {
		name := core.Ref{Kind: change.Object.Kind, Name: change.Object.Name}
		owners[name] = core.Distinct(append(owners[name], change.Owner))
	}
	request = request.Clone()
	for i := range request.Blocks {
		block := &request.Blocks[i]
		if block.IsFleet() {
			block.Within = core.SelectIDs(core.Distinct(ids[block.Kind])...)
			continue
		}
		owner := owners[core.Ref{Kind: block.Kind, Name: block.Name}]
		isExact := block.Chosen != nil || block.Get(core.KeyID).Given || block.Get(core.KeyOwner).Given
		if !isExact && len(owner) == 1 && owner[0] != "" && owner[0] != caller.Name {
			block.Set(core.Field{Key: core.KeyOwner}, value.Plain(owner[0]))
		}
	}
	return request
}

// otherObjects names the objects that only one of two plans changes.
func otherObjects(former, plan *plan.Plan) (findings []core.Finding) {
	if names := changedOnlyBy(plan, former); names != nil {
		findings = append(findings, msgObjectsCome.With(core.List(names, "and")).About(core.Ref{}, core.Warning))
	}
	if names := changedOnlyBy(former, plan); names != nil {
		findings = append(findings, msgObjectsGo.With(core.List(names, "and")).About(core.Ref{}, core.Warning))
	}
	return findings
}

func changedOnlyBy(plan, other *plan.Plan) (names []string) {
	known := map[string]bool{}
	for _, object := range objectsIn(other) {
		known[object.Key()] = true
	}
	for _, change := range plan.Changes {
		// A finding can know its object by the name alone.
		if !known[change.Object.Key()] && !known[change.Object.ByName().Key()] {
			names = append(names, change.Object.String())
		}
	}
	return names
}

var (
	msgObjectsCome = core.DefineFinding(core.CodeOtherObjects, "app.objects-come",
		"the former plan did not have %s.", "Read those changes before you confirm.")
	msgObjectsGo = core.DefineFinding(core.CodeOtherObjects, "app.objects-go",
		"the former plan also changed %s.", "")
)
