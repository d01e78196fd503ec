package kind

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// holdersOfOldSecrets lists the fields that are masked only because they hold a secret which the steps replace.
// Afterwards nothing in the cloud would tell.
func (s *Subject) holdersOfOldSecrets() (fields []core.Field) {
	var edits []plan.Edit
	for _, step := range s.Steps {
		if slices.ContainsFunc(step.Sets, replacesSecret) || slices.ContainsFunc(step.Sets, removesSecretOfPart) {
			edits = plan.Change{Steps: s.Steps}.Net()
			break
		}
	}
	if edits == nil || s.Object == nil {
		return nil
	}
	var replaced []string
	for _, edit := range edits {
		if replacesSecret(edit) {
			replaced = append(replaced, edit.Before.Secrets()...)
		}
	}
	// A plan does not know the text of a part's secret, so any may be the one that goes.
	removesAny := slices.ContainsFunc(edits, removesSecretOfPart)
	isReplaced := func(text string) bool { return removesAny || slices.Contains(replaced, text) }
	masker := s.Cloud.Masker(s.Ref, s.Object)
	alone := core.NewMasker(s.Site, nil, s.Ref, nil)
	for _, field := range core.TextFields(s.Object) {
		stored := masker.Stored(field)
		holdsOne := slices.ContainsFunc(stored.Secrets(), isReplaced) &&
			!slices.Equal(stored.Secrets(), alone.Mask(field, s.Object.Value(field)).Secrets())
		// An operator's plan cannot tell which secret a field holds.
		mayHoldOne := s.Site.IsMasked && stored.IsSecret() && !alone.IsSecretKey(field, value.Masked)
		if (holdsOne || mayHoldOne) && !EditedTo(edits, field).Given {
			fields = append(fields, field)
		}
	}
	slices.SortFunc(fields, func(a, b core.Field) int { return strings.Compare(a.String(), b.String()) })
	return fields
}

func replacesSecret(edit plan.Edit) bool {
	return edit.Field.HoldsText() && edit.Before.IsSecret() && !edit.KeepsSecrets
}

func removesSecretOfPart(edit plan.Edit) bool {
	return edit.LosesSecrets != nil || len(edit.Field.Of) > 0 && edit.Before.IsSecret() && edit.After.IsAbsent()
}
