package engine

import (
	"oneplan/core"
	"oneplan/core/value"
)

// maskedObject gives an object's values as people may see them, so that no message can hold a secret.
type maskedObject struct {
	core.Object
	masker *core.Masker
}

func (m maskedObject) Value(field core.Field) value.Value { return m.masker.Stored(field) }

func (m maskedObject) Status() core.Status {
	status := m.Object.Status()
	status.Error = m.masker.Scrub(status.Error)
	return status
}

// AcceptsPassword implements core.HasPassword.
func (m maskedObject) AcceptsPassword(password value.Value) bool {
	return acceptsPassword(m.Object, password)
}

func acceptsPassword(object core.Object, password value.Value) bool {
	account, hasPassword := object.(core.HasPassword)
	return !hasPassword || account.AcceptsPassword(password)
}

// masked keeps a nil object nil.
func masked(object core.Object, ref core.Ref, site *core.Site, written core.SecretFields) core.Object {
	if object == nil {
		return nil
	}
	return maskedObject{object, core.NewMasker(site, written, ref, object)}
}
