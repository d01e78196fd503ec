package engine

import "oneplan/core"

// maskedObject gives an object's values as people may see them, so that no message can hold a secret.
type maskedObject struct {
	core.Object
	masker *core.Masker
}

func (m maskedObject) Value(field core.Field) core.Value { return m.masker.Stored(field) }

func (m maskedObject) Status() core.Status {
	status := m.Object.Status()
	status.Error = m.masker.Scrub(status.Error)
	return status
}

// masked keeps a nil object nil.
func masked(object core.Object, ref core.Ref, site *core.Site, written core.SecretFields) core.Object {
	if object == nil {
		return nil
	}
	return maskedObject{object, core.NewMasker(site, written, ref, object)}
}

// objectAs gives the object that is behind a mask, if it is of that type.
func objectAs[T core.Object](object core.Object) (T, bool) {
	if m, isMasked := object.(maskedObject); isMasked {
		object = m.Object
	}
	found, ok := object.(T)
	return found, ok
}

func acceptsPassword(object core.Object, password core.Value) bool {
	user, isUser := objectAs[*core.User](object)
	return !isUser || user.AcceptsPassword(password)
}
