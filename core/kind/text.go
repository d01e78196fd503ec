package kind

import (
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// TextEdits compares the keys of a section of the type Texts.
func (s *Subject) TextEdits(section core.Section, wishes core.AttrWishes) (edits []plan.Edit) {
	texts := s.Def.Field(core.Field{Section: section}).Type.(Texts)
	s.Learn(section, wishes)
	for key, wish := range core.Sorted(wishes) {
		field := core.Field{Section: section, Key: key}
		edit, differs := s.TextEdit(field, s.Stored(field), wish.Value)
		if !differs {
			continue
		}
		if remedy, isReserved := texts.reservedFor(key); isReserved {
			s.Block(wish.Origin, msgReservedTag.With(field).Fix(remedy))
		} else if s.Accept(edit, wish.Origin) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// Learn has the secrets among the wishes masked in the subject's other values.
func (s *Subject) Learn(section core.Section, wishes core.AttrWishes) {
	if s.textBytes > maxPlanText {
		return
	}
	for key, wish := range wishes {
		s.Masker.Learn(core.Field{Section: section, Key: key}, wish.Value)
	}
}

// TextEdit gives the edit that makes a wish for a text come true, unless it is true already.
func (s *Subject) TextEdit(field core.Field, stored, wanted value.Value) (plan.Edit, bool) {
	if wanted.IsPartlySecret() {
		// Its outline is made anew, for the text as it is stored.
		s.Masker.Learn(field, wanted)
		wanted = value.Plain(wanted.Reveal())
	}
	given := wanted.Reveal()
	if !wanted.IsAbsent() {
		wanted = wanted.WithText(value.AsStored(wanted.Reveal())).From(wanted.Source())
	}
	if stored.Equal(wanted) || !s.affords(stored, wanted) {
		return plan.Edit{}, false
	}
	edit := plan.Edit{Field: field, Before: stored, After: wanted}.Masked(s.Masker)
	if edit.After.IsWhollySecret() && !wanted.IsSecret() && !core.NotExact(given).IsZero() {
		s.Block(s.Origin, Mangled(field, msgSecretThat.With(core.NotExact(given))))
		return plan.Edit{}, false
	}
	// An outline is filled in without line ends within its base64, so it could not give this very value.
	if edit.After.Outline().Encoded && strings.Contains(wanted.Reveal(), "\n") {
		edit = plan.Edit{Field: field, Before: stored.Concealed(), After: wanted.Concealed()}
	}
	return edit, true
}

// maxPlanText is how many bytes of values a plan may hold. A short spec can ask for a large value on every VM.
const maxPlanText = 256 << 20

// affords counts an edit's values. Once they are too many, the plan is blocked and takes no more.
func (s *Subject) affords(before, after value.Value) bool {
	if s.textBytes > maxPlanText {
		return false
	}
	s.textBytes += len(before.Reveal()) + len(after.Reveal())
	if s.textBytes > maxPlanText {
		s.WholePlan(s.Origin).Block(s.Origin, msgTooManyValues.With(maxPlanText>>20))
	}
	return s.textBytes <= maxPlanText
}

// Accept reports whether the server will store an edit of a text whole, and blocks the plan if not.
func (s *Subject) Accept(edit plan.Edit, origin core.Origin) bool {
	texts := s.Def.Field(edit.Field).Type.(Texts)
	if edit.Field.Address() == core.MarkField.Address() {
		s.Block(origin, msgMarkIsReserved.With(edit.Field))
		return false
	}
	if !texts.Accepts(edit.Field.Key) {
		s.Block(origin, msgBadKey.With(edit.Field.Key))
		return false
	}
	if cause := core.Unstorable(edit.After.Reveal()); !cause.IsZero() {
		s.Block(origin, Mangled(edit.Field, msgUnstorable.With(cause)))
		return false
	}
	if texts.Allows != nil && !texts.Allows(s, edit, origin) {
		return false
	}
	if !s.MayEdit(s.Ref.Kind, edit.Field, origin) {
		return false
	}
	if edit.Before.IsSealed() && !edit.After.IsAbsent() && s.Ref.ID != core.NoID {
		s.Report(core.Note, origin, msgAlwaysWritten.With(edit.Field))
	}
	return true
}

// MayEdit blocks the edit of a key that the server's settings for a kind close to the caller. It reports whether the
// key is open.
func (s *Subject) MayEdit(of core.Kind, field core.Field, origin core.Origin) bool {
	isClosed := s.Site.Restricts(of, field)
	if isClosed {
		s.Block(origin, msgRestricted.With(field, s.Site.Caller.Name))
	}
	return !isClosed
}

// Mangled gives the problem of a text that would not arrive as it is written. cause completes "FIELD ...".
func Mangled(field core.Field, cause core.Message) *core.FindingText {
	problem := msgMangled.With(field, cause)
	if field.Section == core.SectionContext {
		return problem.Fix(msgUseBase64Key.With(strings.TrimSuffix(string(field.Key), "_BASE64")))
	}
	return problem.Fix(msgLeaveOutOrEncode.With())
}

// smallestSize is the least that is likely to be meant. Less is most often a number of GB without its unit.
const smallestSize = 64

// WarnIfTiny tells of a size that may lack its unit.
func (s *Subject) WarnIfTiny(field core.Field, size float64, origin core.Origin) {
	if size > 0 && size < smallestSize {
		s.Warn(origin, msgTinySize.With(field, value.MB(size), value.Number(size)))
	}
}

var (
	msgRestricted = core.DefineFinding(core.CodeNotPermitted, "vm.restricted",
		"%s is a restricted attribute, which %s may not change.",
		"Run this as a member of the oneadmin group.")
	msgReservedTag = core.DefineFinding(core.CodeServerOwned, "kind.reserved-tag",
		"%s is not a free tag: the server gives it a meaning of its own.",
		"")
	msgMarkIsReserved = core.DefineFinding(core.CodeServerOwned, "kind.mark-is-reserved",
		"oneplan uses %s to find the objects that it has created.", "Choose another key.")
	msgSecretThat    = core.DefineMessage("kind.secret-that", "is a secret that %s")
	msgTooManyValues = core.DefineFinding(core.CodeInvalidValue, "kind.too-many-values",
		"the plan would hold more than %s MB of values.",
		"Change fewer objects at a time.")
	msgBadKey = core.DefineFinding(core.CodeInvalidKey, "kind.bad-key",
		"the server cannot store the key %q.",
		"Use letters, digits and _, and start with neither a digit nor XML.")
	msgUnstorable    = core.DefineMessage("kind.unstorable", "holds %s, which the server cannot store")
	msgAlwaysWritten = core.DefineFinding(core.CodeSecretUnreadable, "kind.always-written",
		"%s is encrypted and only admins can compare it, so every apply writes it, with all the steps that "+
			"this takes.",
		"")
	msgMangled = core.DefineFinding(core.CodeInvalidValue, "kind.mangled",
		"%s %s.",
		"")
	msgUseBase64Key = core.DefineMessage("kind.use-base64-key",
		"For a script or a password, use the key %s_BASE64: in a spec, with base64encode(...).")
	msgLeaveOutOrEncode = core.DefineMessage("kind.leave-out-or-encode",
		"Leave that out, or store the value through base64encode(...).")
	msgTinySize = core.DefineFinding(core.CodeSmallSize, "kind.tiny-size",
		"%s is only %s. If you gave no unit, the number counts MB.",
		`For gigabytes, write "%sGB".`)
)
