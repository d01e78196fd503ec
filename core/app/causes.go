package app

import (
	"cmp"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// longestObservation is how long after its beginning an observation may still see a write.
const longestObservation = time.Minute

// write is a step that a run has sent.
type write struct {
	history.Cause
	object      core.Read
	step        plan.Step
	sent, ended time.Time
	// leftAt and backAt are set if the change has taken a VM out of its state, and has brought it back.
	leftAt, backAt time.Time
}

// writes holds them by each object that they are for, or that they mention; the latest first.
type writes map[core.Read][]write

func identityOf(object core.Ref) core.Read { return core.Read{Kind: object.Kind.Main(), ID: object.ID} }

// writesOf gathers the steps that may have taken effect in a zone.
func writesOf(runs []*history.Run, zone core.ID) writes {
	all := writes{}
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			object := run.Existing(change.Object)
			isHere := object.Zone == zone || object.Kind.IsFederated()
			leftAt, backAt := roundTripOf(run, change)
			for _, step := range change.Steps {
				if result := run.Results[step.ID]; run.WasSent(step) && step.Op.Writes() && isHere {
					all.add(write{
						Cause:  history.Cause{Run: run.ID, User: senderOf(run, result.Sent)},
						object: identityOf(object),
						step:   step.Resolved(run.Existing),
						sent:   result.Sent,
						ended:  cmp.Or(result.Finished, time.Now()),
						leftAt: leftAt,
						backAt: backAt,
					})
				}
			}
		}
	}
	for _, own := range all {
		slices.SortStableFunc(own, func(a, b write) int { return b.sent.Compare(a.sent) })
	}
	return all
}

// roundTripOf gives the times at which a change took a VM out of its state and had it back, if it has done both.
func roundTripOf(run *history.Run, change plan.Change) (leftAt, backAt time.Time) {
	moves := slices.DeleteFunc(slices.Clone(change.Steps), func(step plan.Step) bool {
		return !step.IsMove() || !run.WasSent(step)
	})
	if len(moves) == 0 {
		return leftAt, backAt
	}
	from, _, _ := moves[0].Transition()
	last := moves[len(moves)-1]
	if _, to, _ := last.Transition(); from != to || !run.Results[last.ID].Status.IsGood() {
		return leftAt, backAt
	}
	return run.Results[moves[0].ID].Sent, run.Results[last.ID].Finished
}

// senderOf names the user of the attempt that was going at a time.
func senderOf(run *history.Run, sent time.Time) string {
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
func memberIn(edit plan.Edit) (core.Read, bool) {
	if len(edit.Field.Of) != 1 || edit.Field.Of[0].Kind.IsPart() || cmp.Or(edit.After, edit.Before) != value.Member {
		return core.Read{}, false
	}
	return identityOf(edit.Field.Of[0]), true
}

// period is the time between two observations. seen is zero if it lasts until now.
type period struct {
	writes      writes
	after, seen time.Time
}

// on gives the writes for an object that may have taken effect in the period.
func (p period) on(object core.Read) []write {
	return slices.DeleteFunc(slices.Clone(p.writes[object]), func(w write) bool {
		return w.ended.Before(p.after) || !p.seen.IsZero() && !w.sent.Before(p.seen.Add(longestObservation))
	})
}

// mayHaveMissed reports whether the observation at the period's end may have come before a write's effect.
func (p period) mayHaveMissed(w write) bool { return !p.seen.IsZero() && w.ended.After(p.seen) }

// explain splits what has become of an object in the period by its causes.
func (p period) explain(comparison kind.Comparison) (differences []history.Difference) {
	whole := comparison.Difference
	whole.After = p.after
	whole.Seen = p.seen
	if whole.Outcome != history.Changed {
		whole.Cause = p.causeOfLife(whole)
		return p.splitOffOverwritten(whole)
	}
	causeOf := func(edit plan.Edit) (history.Cause, bool) {
		// The values of a part that has come or gone go with it.
		isItsPart := func(other plan.Edit) bool { return other.Field.IsPart() && edit.Field.IsIn(other.Field) }
		if at := slices.IndexFunc(whole.Edits, isItsPart); at >= 0 {
			edit = whole.Edits[at]
		}
		cause, _ := p.causeOfEdit(whole.Object, edit)
		// The server's records have the last word: somebody may have set the same value again after the run.
		if user := comparison.SetBy[edit.Field.Address()]; user != "" && user != cause.User {
			cause = history.Cause{User: user}
		}
		return cause, true
	}
	for cause, edits := range core.Grouped(whole.Edits, causeOf) {
		part := whole
		part.Cause = cause
		part.Edits = edits
		differences = append(differences, part)
	}
	return differences
}

// splitOffOverwritten takes out of a run's new object the values that somebody has put over those of the run.
func (p period) splitOffOverwritten(whole history.Difference) []history.Difference {
	if whole.Outcome != history.Added || whole.Cause.Run == "" {
		return []history.Difference{whole}
	}
	outside := whole
	outside.Outcome = history.Changed
	outside.Cause = history.Cause{}
	outside.Edits = nil
	whole.Edits = slices.Clone(whole.Edits)
	for i, edit := range whole.Edits {
		if cause, written := p.causeOfEdit(whole.Object, edit); cause.Run == "" && !written.IsAbsent() {
			whole.Edits[i].After = written
			edit.Before = written
			outside.Edits = append(outside.Edits, edit)
		}
	}
	if outside.Edits == nil {
		return []history.Difference{whole}
	}
	return []history.Difference{whole, outside}
}

func (p period) causeOfLife(d history.Difference) history.Cause {
	for _, w := range p.on(identityOf(d.Object)) {
		makes := w.step.Op == plan.OpCreate && d.Outcome == history.Added || w.step.Deletes() &&
			d.Outcome == history.Deleted
		if w.object == identityOf(d.Object) && makes {
			return w.Cause
		}
	}
	def := kinds.Of(d.Object.Kind)
	if maker, op, isMade := plan.MakerOf(d.Object); isMade {
		for _, w := range p.on(maker) {
			if w.step.Op == op {
				w.IsGuess = true
				return w.Cause
			}
		}
	}
	if !def.HasNoName {
		return history.Cause{}
	}
	// Such an object is no more than its one value.
	return p.guess(d.Object, d.Edits[0])
}

// causeOfEdit goes by the last write to the field. If that has left another value, somebody has come after it, and
// overwritten is that value.
func (p period) causeOfEdit(object core.Ref, edit plan.Edit) (_ history.Cause, overwritten value.Value) {
	own := identityOf(object)
	member, isOfSet := memberIn(edit)
	members, _ := kinds.Of(object.Kind).Field(edit.Field).Type.(kind.Members)
	otherSide := members.WrittenOnMember
	for _, w := range p.on(own) {
		for _, set := range w.step.Sets {
			other, _ := memberIn(set)
			isSameField := w.object == own && set.Field.Address() == edit.Field.Address()
			// A membership can be written on either side, as a group's admins are on the user.
			isOtherSide := isOfSet && w.object == member && other == own &&
				(otherSide == "" || set.Field.Section == otherSide)
			switch {
			case !isSameField && !isOtherSide:
			case w.step.IsMove() && w.leftAt.After(p.after) && (p.seen.IsZero() || w.backAt.Before(p.seen)):
				// A restart within the period has changed no state.
			case hasLeft(set, edit):
				return w.Cause, value.Value{}
			case !p.mayHaveMissed(w):
				return p.guess(object, edit), set.After
			}
		}
	}
	return p.guess(object, edit), value.Value{}
}

// hasLeft reports whether a write has left the value that is there.
func hasLeft(set, found plan.Edit) bool {
	if found.After.IsAbsent() {
		// A quota that has been set to its default is not observed.
		return set.After.IsAbsent() || !set.Default.IsAbsent() && set.After.Reveal() == "default"
	}
	return set.After.Admits(found.After) || set.After.IsSecret() && found.After.IsSecret()
}

// guess finds a step along with which the server may have made an edit.
func (p period) guess(object core.Ref, edit plan.Edit) history.Cause {
	def := kinds.Of(object.Kind)
	comesWith := func(w write) bool { return def.Watch.ComesWith != nil && def.Watch.ComesWith(edit, w.step) }
	for _, ref := range append(def.Mentioned(edit), object) {
		for _, w := range p.on(identityOf(ref)) {
			isGone := ref != object && w.object == identityOf(ref) && w.step.Deletes() && edit.After.IsAbsent()
			if isGone || comesWith(w) && (ref != object || w.step.Op != plan.OpCreate) {
				w.IsGuess = true
				return w.Cause
			}
		}
	}
	return history.Cause{}
}
