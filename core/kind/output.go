package kind

import (
	"maps"
	"slices"
	"strconv"

	"oneplan/core"
)

// OutputKeys lists what an output can show of an object.
func (d *Def) OutputKeys() []core.Key {
	keys := slices.AppendSeq([]core.Key{core.KeyID}, maps.Keys(d.Outputs))
	for _, field := range d.Fields {
		scalar, isScalar := field.Type.(Scalar)
		if isScalar && !scalar.Secret && !field.Internal && !field.Command && (len(field.Write) > 0 || field.Exported) {
			keys = append(keys, core.Key(field.Name))
		}
	}
	return keys
}

// Output gives an object's value for one of OutputKeys, as JSON is to have it. It is nil if there is none.
func (l Listed) Output(key core.Key) any {
	if own := l.Def.Outputs[key]; own != nil {
		return own(l.Object)
	}
	if key == core.KeyID {
		return l.Ref.ID
	}
	field := core.Field{Key: key}
	scalar, _ := l.Def.Scalar(field)
	value := l.Object.Value(field)
	number, notNumber := strconv.ParseFloat(value.Reveal(), 64)
	switch {
	case value.IsAbsent() || value.IsSecret() || !slices.Contains(l.Def.OutputKeys(), key):
		return nil
	case slices.Equal(scalar.Choices, Boolean.Choices):
		return value.IsTrue()
	case !scalar.Quoted && notNumber == nil && AmountForm.MatchString(value.Reveal()):
		return number
	}
	return l.Masker().Scrub(value.Reveal())
}
