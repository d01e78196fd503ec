package spec

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

// Request gives what the draft asks for, or its faults. Each object that has an id is followed by it.
func (d *Draft) Request() (request plan.Request, faults []core.Finding) {
	origin := core.Origin{Source: cmp.Or(d.Source, plan.StagedSource)}
	report := func(fault *kind.SpecError) {
		if fault != nil {
			faults = append(faults, fault.Finding(core.CodeInvalidSpec, origin))
		}
	}
	var fleets []plan.Block
	size := 0
	for _, key := range d.order {
		settings := d.settings[key]
		if len(settings) == 0 {
			continue
		}
		object := settings[0].Object
		typed := newTypedBlock(object.Kind)
		typed.isNew = slices.ContainsFunc(settings, func(setting Setting) bool { return setting.IsOfCreation })
		for _, setting := range settings {
			size += len(setting.Value.Reveal())
			if setting.InBulk {
				fleets = joinFleet(fleets, setting, origin)
			} else {
				report(typed.takeStaged(setting))
			}
		}
		block := plan.Block{Kind: object.Kind, Name: object.Name, Origin: origin, Chosen: &object.ID}
		if object.ID == core.NoID && !object.Kind.IsSingle() {
			block.Chosen = nil
		}
		block.MustBeNew = typed.isNew
		var fault *kind.SpecError
		block.Settings, fault = typed.all()
		if fault == nil && typed.def.Read != nil {
			fault = typed.def.Read(&block)
		}
		report(fault)
		if fault == nil {
			request.Blocks = append(request.Blocks, block)
		}
	}
	if size > MaxFileSize {
		fault := kind.SpecErrorf("the staged values are more than %d MB.", MaxFileSize>>20).
			Fix("Stage them for fewer objects at a time.")
		return plan.Request{}, []core.Finding{fault.Finding(core.CodeInvalidSpec, origin)}
	}
	request.Blocks = append(request.Blocks, fleets...)
	return request, faults
}

// joinFleet adds a setting's object to the fleet that has this very setting, or to a new one.
func joinFleet(fleets []plan.Block, setting Setting, origin core.Origin) []plan.Block {
	scalar, _ := kinds.Of(setting.Object.Kind).Scalar(setting.Field)
	setting.Value, _ = scalar.Parse(kind.Typed(setting.Value)) // it has been checked as it was staged
	name := "staged " + setting.Value.Reveal()
	at := slices.IndexFunc(fleets, func(fleet plan.Block) bool { return fleet.Name == name })
	if at < 0 {
		fleet := plan.Block{
			Kind:   setting.Object.Kind,
			Name:   name,
			Origin: origin,
			Match:  core.SelectIDs(setting.Object.ID),
		}
		fleet.Set(setting.Field, setting.Value)
		return append(fleets, fleet)
	}
	ids := &fleets[at].Match.Terms[0].Values
	*ids = append(*ids, setting.Object.ID.String())
	return fleets
}
