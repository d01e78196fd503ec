package kind

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Export gives the block that asks for an object as it is: no secret, and nothing that the server generates.
// leftOut lists the secrets, and the values that no spec can say.
func (d *Def) Export(listed Listed) (block plan.Block, leftOut []plan.Setting) {
	named := listed.Object.Identity()
	block = plan.Block{Kind: d.Kind, Name: named.Name}
	if d.Kind.NamesRepeat() {
		block.Set(ID.Address(), value.Plain(named.ID.String()))
	}
	masker := listed.Masker()
	fields := d.exportedFields(listed)
	var parts []plan.Setting
	if d.ExportsParts != nil {
		parts = d.ExportsParts(listed)
	}
	block.Settings = slices.Grow(block.Settings, len(fields)+len(parts))
	for _, field := range fields {
		setting := plan.Setting{Field: field, Value: masker.Stored(field)}
		switch {
		case setting.Value.IsAbsent(), setting.Value.IsOpaque():
		case masker.SecretKeyIn(setting.Value) != "":
			leftOut = append(leftOut, plan.Setting{Field: field, Value: value.Sealed()})
		case !setting.Value.IsSecret() && d.isWritable(setting):
			block.Settings = append(block.Settings, setting)
		default:
			leftOut = append(leftOut, setting)
		}
	}
	for _, setting := range parts {
		scalar, isScalar := d.Scalar(setting.Field)
		if setting.Value.IsSecret() || isScalar && !setting.IsID && !scalar.Keeps(setting.Value.Reveal()) {
			leftOut = append(leftOut, setting)
		} else {
			block.Settings = append(block.Settings, setting)
		}
	}
	if line := d.Field(core.Field{Section: core.SectionOther}); line != nil {
		line.Type.(Texts).wholeSections(&block, leftOut)
	}
	if d.PartsLeftOut != nil {
		leftOut = append(leftOut, d.PartsLeftOut(listed)...)
	}
	return block, leftOut
}

func (d *Def) exportedFields(listed Listed) (fields []core.Field) {
	if d.Exports != nil {
		return d.Exports(listed)
	}
	return d.StatedFields(listed)
}

// StatedFields lists the fields of an object that a spec can set, and that are not the server's to write.
func (d *Def) StatedFields(listed Listed) []core.Field {
	fields := make([]core.Field, 0, len(d.Fields)-len(listed.Skips))
	for i := range d.Fields {
		line := &d.Fields[i]
		part, _ := line.Type.(Part)
		if line.Internal || line.Command || line.Unexported || len(line.Write) == 0 && !line.Exported ||
			part.By == ByKeys || listed.Skips[line.Name] {
			continue
		}
		if !line.HasSection() {
			fields = append(fields, line.Address())
			continue
		}
		texts, isMap := line.Type.(Texts)
		for _, field := range listed.wantedFieldsIn(line) {
			if !isMap || texts.isFree(field.Key) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// wantedFieldsIn is FieldsIn, but for the keys that OnlyKeys leaves out.
func (l Listed) wantedFieldsIn(line *Field) (fields []core.Field) {
	keys, isLimited := l.OnlyKeys[line.Name]
	if !isLimited {
		return l.FieldsIn(line)
	}
	for _, key := range keys {
		field := core.Field{Section: core.Section(line.Name), Key: key}
		if held := l.Object.Value(field); !held.IsAbsent() && !held.IsOpaque() {
			fields = append(fields, field)
		}
	}
	return fields
}

// StatedFields is that of the object's table.
func (l Listed) StatedFields() []core.Field { return l.Def.StatedFields(l) }

// Naming gives the setting that names an object or, where a name would not tell which it is, has its id.
func (l Listed) Naming(field core.Field, of core.Kind, id core.ID) plan.Setting {
	name := l.Cloud.Pool(of).NameOf(id)
	if strings.Contains(name, "#") {
		return plan.Setting{Field: field, Value: value.Plain(id.String()), IsID: true}
	}
	return plan.Setting{Field: field, Value: value.Plain(name)}
}

func (t Texts) isFree(key core.Key) bool {
	_, isReserved := t.reservedFor(key)
	return t.Accepts(key) && !isReserved && (t.Generated == nil || !t.Generated(key))
}

// isWritable reports whether a spec that has the value as people type it can be read.
func (d *Def) isWritable(setting plan.Setting) bool {
	if setting.Field.Section == core.SectionOther {
		return core.Unstorable(setting.Value.Reveal()).IsZero()
	}
	if list, isList := d.Field(setting.Field).Type.(Records); isList {
		return list.Accepts(setting.Value)
	}
	scalar, isScalar := d.Scalar(setting.Field)
	if !isScalar {
		return true
	}
	_, fault := scalar.Parse(Typed(d.Typed(setting.Field, setting.Value)))
	return fault == nil
}
