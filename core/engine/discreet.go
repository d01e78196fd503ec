package engine

import "oneplan/core"

// discreet is an object whose fields count as secret if an earlier run wrote a secret there.
type discreet struct {
	core.Object
	ref    core.Ref
	secret core.SecretFields
}

func (d discreet) Value(field core.Field) core.Value {
	return d.secret.Mask(d.ref, field, d.Object.Value(field))
}

// discreetly keeps a nil object nil.
func discreetly(object core.Object, ref core.Ref, secret core.SecretFields) core.Object {
	if object == nil {
		return nil
	}
	return discreet{object, ref, secret}
}
