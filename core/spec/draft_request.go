package spec

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

var draftOrigin = core.Origin{Source: DraftName}

// Request gives what the draft asks for, or its faults. Each object is followed by its id.
func (d *Draft) Request() (request core.Request, faults []core.Finding) {
	var fleets []core.Block
	size := 0
	for _, key := range d.order {
		settings := d.settings[key]
		if len(settings) == 0 {
			continue
		}
		object := settings[0].Object
		typed := typedBlock{def: kinds.Of(object.Kind), sets: map[core.Section]*itemSet{}}
		for _, setting := range settings {
			size += len(setting.Value.Reveal())
			if setting.InBulk {
				fleets = joinFleet(fleets, setting)
			} else if fault := typed.take(setting); fault != nil {
				faults = append(faults, fault.Finding(core.CodeInvalidSpec, draftOrigin))
			}
		}
		block := core.Block{
			Kind:     object.Kind,
			Name:     object.Name,
			Origin:   draftOrigin,
			Chosen:   &object.ID,
			Settings: typed.all(),
		}
		request.Blocks = append(request.Blocks, block)
	}
	if size > MaxFileSize {
		fault := kind.Faultf("the staged values are more than %d MB.", MaxFileSize>>20).
			Fix("Stage them for fewer objects at a time.")
		return core.Request{}, []core.Finding{fault.Finding(core.CodeInvalidSpec, draftOrigin)}
	}
	request.Blocks = append(request.Blocks, fleets...)
	return request, faults
}

// joinFleet adds a setting's object to the fleet that has this very setting, or to a new one.
func joinFleet(fleets []core.Block, setting Setting) []core.Block {
	name := "staged " + setting.Value.Reveal()
	at := slices.IndexFunc(fleets, func(fleet core.Block) bool { return fleet.Name == name })
	if at < 0 {
		fleet := core.Block{
			Kind:   setting.Object.Kind,
			Name:   name,
			Origin: draftOrigin,
			Match:  core.SelectIDs(setting.Object.ID),
		}
		fleet.Set(setting.Field, setting.Value)
		return append(fleets, fleet)
	}
	ids := &fleets[at].Match.Terms[0].Values
	*ids = append(*ids, setting.Object.ID.String())
	return fleets
}

// typedBlock turns what was typed for one object into the form that the server stores.
type typedBlock struct {
	def      *kind.Def
	settings []core.Setting
	sets     map[core.Section]*itemSet
}

func (b *typedBlock) take(setting Setting) *kind.Fault {
	field := setting.Field
	value := setting.Value
	var fault *kind.Fault
	switch t := b.def.Field(field).Type.(type) {
	case kind.Items:
		return b.takeItems(t, setting)
	case kind.Texts:
		value, fault = typedText(value)
	case kind.Records:
		value, fault = typedRecords(t, value)
	default:
		scalar, _ := b.def.Scalar(field)
		value, fault = scalar.Parse(kind.Typed(value))
	}
	if fault != nil && field.Section != "" && !field.HoldsText() {
		return fault.Of(string(field.Key))
	}
	if fault != nil {
		return fault.Of(b.def.SpecName(field))
	}
	b.settings = append(b.settings, core.Setting{Field: field, Value: value})
	return nil
}

// typedText leaves it to the planner to find the secrets within a text again.
func typedText(value core.Value) (core.Value, *kind.Fault) {
	if !value.IsWhollySecret() && !value.IsAbsent() {
		return core.Plain(core.Composed(value.Reveal())), nil
	}
	if cause := core.NotExact(value.Reveal()); !cause.IsZero() {
		return value, kind.Faultf("is a secret that %s", cause).Fix("Take that out, or use a key that ends in _BASE64.")
	}
	return value, nil
}

// typedRecords reads one record from each line.
func typedRecords(t kind.Records, value core.Value) (core.Value, *kind.Fault) {
	var records []core.Record
	for line := range strings.Lines(value.Reveal()) {
		record, fault := t.ParseLine(line)
		if fault != nil {
			return core.Value{}, fault
		}
		records = append(records, record)
	}
	return core.Records(records), nil
}

func (b *typedBlock) takeItems(t kind.Items, setting Setting) *kind.Fault {
	section := setting.Field.Section
	if b.sets[section] == nil {
		b.sets[section] = &itemSet{section: section, t: t}
	}
	for item := range strings.SplitSeq(core.Composed(setting.Value.Reveal()), t.Separator) {
		if _, fault := b.sets[section].take(strings.TrimSpace(item), setting.Field.Key == KeyAdd, 0); fault != nil {
			return fault
		}
	}
	return nil
}

func (b *typedBlock) all() []core.Setting {
	for _, set := range core.Sorted(b.sets) {
		b.settings = append(b.settings, set.settings()...)
	}
	return b.settings
}

// Check gives what is wrong with a setting, or nil.
func Check(setting Setting) *kind.Fault {
	typed := typedBlock{def: kinds.Of(setting.Object.Kind), sets: map[core.Section]*itemSet{}}
	return typed.take(setting)
}
