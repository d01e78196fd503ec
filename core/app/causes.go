package app

import (
	"cmp"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

// longestObservation is how long after its beginning an observation may still see a write.
const longestObservation = time.Minute

// write is a step that a run has sent.
type write struct {
	core.Cause
	object core.Read
	step   core.Step
	sent   time.Time
}

// writes holds those of some time by each object that they are for, or that they mention; the latest first.
type writes map[core.Read][]write

func identityOf(object core.Ref) core.Read { return core.Read{Kind: object.Kind.Main(), ID: object.ID} }

// writesOf gathers the steps that may have taken effect in a zone between two moments. until may be zero.
func writesOf(runs []*core.Run, zone core.ID, since, until time.Time) writes {
	all := writes{}
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			object := run.Existing(change.Object)
			for _, step := range change.Steps {
				result := run.Results[step.ID]
				isInTime := !cmp.Or(result.Finished, time.Now()).Before(since) &&
					(until.IsZero() || result.Sent.Before(until))
				isHere := object.Zone == zone || object.Kind.IsFederated()
				if run.WasSent(step) && step.Op.Writes() && isInTime && isHere {
					cause := core.Cause{Run: run.ID, User: senderOf(run, result.Sent)}
					all.add(write{cause, identityOf(object), step.Resolved(run.Existing), result.Sent})
				}
			}
		}
	}
	for _, own := range all {
		slices.SortStableFunc(own, func(a, b write) int { return b.sent.Compare(a.sent) })
	}
	return all
}

// senderOf names the user of the attempt that was going at a time.
func senderOf(run *core.Run, sent time.Time) string {
	for _, attempt := range slices.Backward(run.Attempts) {
		if !attempt.By.At.After(sent) {
			return attempt.By.User
		}
	}
	return run.BegunBy().User
}

func (all writes) add(w write) {
	all[w.object] = append(all[w.object], w)
	for _, edit := range w.step.Sets {
		if member, isMember := memberIn(edit); isMember {
			all[member] = append(all[member], w)
		}
	}
}

// memberIn gives the object that an edit puts into a set of another, or takes out.
func memberIn(edit core.Edit) (core.Read, bool) {
	if len(edit.Field.Of) != 1 || edit.Field.Of[0].Kind.IsPart() || cmp.Or(edit.After, edit.Before) != core.Member {
		return core.Read{}, false
	}
	return identityOf(edit.Field.Of[0]), true
}

// explain splits what has become of an object by its causes.
func (all writes) explain(comparison kind.Comparison) (differences []core.Difference) {
	whole := comparison.Difference
	if whole.Outcome != core.Changed {
		whole.Cause = all.causeOfLife(whole)
		return []core.Difference{whole}
	}
	causeOf := func(edit core.Edit) (core.Cause, bool) {
		// The values of a part that has come or gone go with it.
		if at := slices.IndexFunc(whole.Edits, func(other core.Edit) bool {
			return other.Field.IsPart() && edit.Field.IsIn(other.Field)
		}); at >= 0 {
			edit = whole.Edits[at]
		}
		outsider := core.Cause{User: comparison.SetBy[edit.Field.Address()]}
		return cmp.Or(all.causeOfEdit(whole.Object, edit), outsider), true
	}
	for cause, edits := range core.Grouped(whole.Edits, causeOf) {
		part := whole
		part.Cause = cause
		part.Edits = edits
		differences = append(differences, part)
	}
	return differences
}

func (all writes) causeOfLife(d core.Difference) core.Cause {
	for _, w := range all[identityOf(d.Object)] {
		makes := w.step.Op == core.OpCreate && d.Outcome == core.Added || w.step.Deletes() && d.Outcome == core.Deleted
		if w.object == identityOf(d.Object) && makes {
			return w.Cause
		}
	}
	if !kinds.Of(d.Object.Kind).HasNoName {
		return core.Cause{}
	}
	// Such an object is no more than its one value.
	return all.guess(d.Object, d.Edits[0])
}

// causeOfEdit goes by the last write to the field. If that has left another value, somebody has come after it.
func (all writes) causeOfEdit(object core.Ref, edit core.Edit) core.Cause {
	own := identityOf(object)
	member, isOfSet := memberIn(edit)
	otherSide, isMirrored := kinds.Of(object.Kind).Watch.WrittenOnMember[edit.Field.Section]
	for _, w := range all[own] {
		for _, set := range w.step.Sets {
			other, _ := memberIn(set)
			isSameField := w.object == own && set.Field.Address() == edit.Field.Address()
			// A membership can be written on either side, as a group's admins are on the user.
			isOtherSide := isOfSet && w.object == member && other == own &&
				(!isMirrored || set.Field.Section == otherSide)
			switch {
			case !isSameField && !isOtherSide:
			case hasLeft(set, edit):
				return w.Cause
			default:
				return all.guess(object, edit)
			}
		}
	}
	return all.guess(object, edit)
}

// hasLeft reports whether a write has left the value that is there.
func hasLeft(set, found core.Edit) bool {
	if found.After.IsAbsent() {
		// A quota that has been set to its default is not observed.
		return set.After.IsAbsent() || !set.Default.IsAbsent() && set.After.Reveal() == "default"
	}
	return set.After.Admits(found.After) || set.After.IsSecret() && found.After.IsSecret()
}

// guess finds a step along with which the server may have made an edit.
func (all writes) guess(object core.Ref, edit core.Edit) core.Cause {
	def := kinds.Of(object.Kind)
	comesWith := func(w write) bool { return def.Watch.ComesWith != nil && def.Watch.ComesWith(edit, w.step) }
	for _, ref := range append(def.Mentioned(edit), object) {
		for _, w := range all[identityOf(ref)] {
			isGone := ref != object && w.object == identityOf(ref) && w.step.Deletes() && edit.After.IsAbsent()
			if isGone || comesWith(w) && (ref != object || w.step.Op != core.OpCreate) {
				w.IsGuess = true
				return w.Cause
			}
		}
	}
	return core.Cause{}
}
