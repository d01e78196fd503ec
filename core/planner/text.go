package planner

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"oneplan/core"
)

// textEdit gives the edit that makes a wish for a text come true, unless it is true already.
func (s *subject) textEdit(field core.Field, stored, wanted core.Value) (core.Edit, bool) {
	if wanted.IsPartlySecret() {
		// Its outline is made anew, for the text as it is stored.
		s.masker.Learn(field, wanted)
		wanted = core.Plain(wanted.Reveal())
	}
	given := wanted.Reveal()
	if !wanted.IsAbsent() {
		wanted = wanted.WithText(core.AsStored(wanted.Reveal())).From(wanted.Source())
	}
	if stored.Equal(wanted) {
		return core.Edit{}, false
	}
	if !s.affords(stored, wanted) {
		return core.Edit{}, false
	}
	edit := s.masker.MaskEdit(core.Edit{Field: field, Before: stored, After: wanted})
	if edit.After.IsWhollySecret() && !wanted.IsSecret() && core.NotExact(given) != "" {
		s.block(s.origin, mangled(field, "is a secret that "+core.NotExact(given)))
		return core.Edit{}, false
	}
	// An outline is filled in without line ends within its base64, so it could not give this very value.
	if edit.After.Outline().Encoded && strings.Contains(wanted.Reveal(), "\n") {
		edit = core.Edit{Field: field, Before: stored.Concealed(), After: wanted.Concealed()}
	}
	return edit, true
}

// maxPlanText is how many bytes of values a plan may hold. A short spec can ask for a large value on every VM.
const maxPlanText = 256 << 20

// affords counts an edit's values. Once they are too many, the plan is blocked and takes no more.
func (s *subject) affords(before, after core.Value) bool {
	if s.textBytes > maxPlanText {
		return false
	}
	s.textBytes += len(before.Reveal()) + len(after.Reveal())
	if s.textBytes > maxPlanText {
		s.wholePlan(s.origin).block(s.origin, problemf(core.CodeInvalidValue,
			"the plan would hold more than %d MB of values.", maxPlanText>>20).fix("Change fewer objects at a time."))
	}
	return s.textBytes <= maxPlanText
}

// accept reports whether the server will store an edit whole, and blocks the plan if not.
func (s *subject) accept(edit core.Edit, origin core.Origin) bool {
	if edit.Field.Section == core.SectionContext || edit.Field.Section == core.SectionTags {
		if !keyForm.MatchString(string(edit.Field.Key)) || strings.HasPrefix(string(edit.Field.Key), "XML") {
			s.block(origin, problemf(core.CodeInvalidKey, "the server cannot store the key %q.", edit.Field.Key).
				fix("Use letters, digits and _, and start with neither a digit nor XML."))
			return false
		}
	}
	if cause := unstorable(edit.After.Reveal()); cause != "" {
		s.block(origin, mangled(edit.Field, "holds "+cause+", which the server cannot store"))
		return false
	}
	if edit.Field.Section == core.SectionTags && s.ref.Kind == core.KindVM && strings.Contains(edit.After.Reveal(), pairSeparator) {
		s.block(origin, mangled(edit.Field, `holds "`+pairSeparator+`", which would break a context that takes this tag`))
		return false
	}
	if s.ref.Kind == core.KindVM && !s.mayEdit(edit.Field, origin) {
		return false
	}
	if edit.Before.IsSealed() && !edit.After.IsAbsent() && s.ref.ID != core.NoID {
		s.report(core.Note, origin, problemf(core.CodeSecretUnreadable, "%s is encrypted and only admins can compare it, so every apply writes it, with all the steps that this takes.", edit.Field))
	}
	return true
}

const longestPassword = 256

var keyForm = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// unstorable names what keeps a text from arriving whole. It quotes nothing: the text may be a secret.
func unstorable(text string) string {
	switch {
	case !utf8.ValidString(text):
		return "bytes that are not UTF-8"
	case strings.Contains(text, "]]>"):
		return `"]]>"`
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }):
		return "a control character"
	case strings.ContainsFunc(text, func(r rune) bool { return r >= 0xFFFE }):
		return "an emoji or another character above U+FFFD"
	}
	return ""
}

// notLiteral names what keeps a field from holding exactly that text, if anything does.
func notLiteral(field core.Field, text string) string {
	switch {
	case field.Is(core.KeyPassword) && strings.ContainsAny(text, " \t\n\v\f\r"):
		return "a blank"
	case field.Is(core.KeyPassword) && len(text) > longestPassword:
		return "more than 256 bytes"
	case field.Section != core.SectionContext:
	case hasVariable(text):
		return "a $, which the server would take for a variable"
	case strings.HasSuffix(text, `\`):
		return "a last backslash"
	case strings.Contains(text, pairSeparator):
		return `"` + pairSeparator + `"`
	}
	return unstorable(text)
}

func mangled(field core.Field, cause string) *problem {
	found := problemf(core.CodeInvalidValue, "%s %s.", field, cause)
	if field.Section == core.SectionContext {
		return found.fix("For a script or a password, use the key %s_BASE64: in a spec, with base64encode(...).", strings.TrimSuffix(string(field.Key), "_BASE64"))
	}
	return found.fix("Leave that out, or store the value through base64encode(...).")
}

// tagEdits compares tags. reserved gives the remedy for each key that is not a user's to set.
func (s *subject) tagEdits(wishes core.AttrWishes, stored func(core.Field) core.Value, reserved map[core.Key]string) []core.Edit {
	var edits []core.Edit
	s.learn(core.SectionTags, wishes)
	for key, wish := range sorted(wishes) {
		field := core.Field{Section: core.SectionTags, Key: key}
		edit, differs := s.textEdit(field, stored(field), wish.Value)
		if remedy, isReserved := reserved[key]; differs && isReserved {
			s.block(wish.Origin, problemf(core.CodeServerOwned, "%s is not a free tag: the server gives it a meaning of its own.", field).fix("%s", remedy))
		} else if differs && s.accept(edit, wish.Origin) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// learn has the secrets among the wishes masked in the subject's other values.
func (s *subject) learn(section core.Section, wishes core.AttrWishes) {
	if s.textBytes > maxPlanText {
		return
	}
	for key, wish := range wishes {
		s.masker.Learn(core.Field{Section: section, Key: key}, wish.Value)
	}
}

// readsTextsOf makes an object the one whose texts the subject compares and masks, and gives its values.
// Meeting a sealed one asks for the read that opens it, and what was written as a secret stays one.
func (s *subject) readsTextsOf(object core.Object) func(core.Field) core.Value {
	s.masker = s.cloud.Masker(s.ref, object)
	return func(field core.Field) core.Value {
		value := object.Value(field)
		if value.IsSealed() && s.site.Caller.IsAdmin() {
			s.has(s.ref.Kind, s.ref.ID)
		}
		return s.cloud.WrittenSecrets.Mask(s.ref, field, value)
	}
}
