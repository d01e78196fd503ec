package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

// course is the states that observations have seen of one object, oldest first.
type course struct {
	cloud     *core.Snapshot
	object    core.Ref
	revisions []history.Revision
}

// compare gives what differs between two of the revisions.
func (c course) compare(from, to int) (kind.Comparison, bool, error) {
	was, wasErr := c.revisions[from].State.Decode()
	is, isErr := c.revisions[to].State.Decode()
	if err := cmp.Or(wasErr, isErr); err != nil {
		err = fmt.Errorf("an observation of %s %s is damaged: %w", c.object.Kind, c.object.ID, err)
		return kind.Comparison{}, false, err
	}
	if was == nil && is == nil {
		return kind.Comparison{}, false, nil
	}
	def := kinds.Of(c.object.Kind)
	comparison, differs := def.Compare(c.object, was, is, c.cloud.WrittenSecrets)
	for i, edit := range comparison.Edits {
		comparison.Edits[i] = def.WithNames(edit, c.cloud)
	}
	return comparison, differs, nil
}

// between explains what differs between two of the revisions, as if nothing had been seen between them.
func (c course) between(all writes, from, to int) ([]history.Difference, error) {
	comparison, differs, err := c.compare(from, to)
	if !differs {
		return nil, err
	}
	return period{all, c.revisions[from+1].Before, c.revisions[to].Seen}.explain(comparison), nil
}

// steps explains each revision by itself, oldest first.
func (c course) steps(all writes) (differences []history.Difference, _ error) {
	for i := 1; i < len(c.revisions); i++ {
		own, err := c.between(all, i-1, i)
		if err != nil {
			return nil, err
		}
		differences = append(differences, own...)
	}
	return differences, nil
}

// net gives what differs between the first revision and the last. Each field has the cause and the time of the last
// step that has changed it.
func (c course) net(all writes) ([]history.Difference, error) {
	last := len(c.revisions) - 1
	switch {
	case last <= 1:
		return c.steps(all)
	case c.revisions[last].State == "":
		return c.between(all, last-1, last)
	case c.revisions[0].State == "":
		added, err := c.between(all, 0, 1)
		c.revisions = c.revisions[1:]
		later, laterErr := c.net(all)
		return append(added, later...), cmp.Or(err, laterErr)
	}
	wholes, err := c.between(all, 0, last)
	steps, stepsErr := c.steps(all)
	lastStep := map[core.Address]*history.Difference{}
	for i, step := range steps {
		for _, edit := range step.Edits {
			lastStep[edit.Field.Address()] = &steps[i]
		}
	}
	var differences []history.Difference
	for i, whole := range wholes {
		for _, edit := range whole.Edits {
			step := cmp.Or(lastStep[edit.Field.Address()], &wholes[i])
			isSame := func(d history.Difference) bool { return d.Cause == step.Cause && d.Seen.Equal(step.Seen) }
			at := slices.IndexFunc(differences, isSame)
			if at < 0 {
				at = len(differences)
				differences = append(differences, *step)
				differences[at].Object = whole.Object
				differences[at].Edits = nil
			}
			differences[at].Edits = append(differences[at].Edits, edit)
		}
	}
	return differences, cmp.Or(err, stepsErr)
}

// viewer is a user who is shown what the admins have observed. The ACL rules of the past are not known, so an object
// counts as open to the user only if its owner and its permissions made it so.
type viewer struct {
	core.Named
	// groups are those that the user has been in all the time.
	groups []core.ID
}

func (s Session) viewerSince(ctx context.Context, site *core.Site, series history.Series, since time.Time) (*viewer,
	error) {
	const most = 100
	v := &viewer{site.Caller.Named, slices.Clone(site.Caller.Groups)}
	revisions, err := s.store.Revisions(ctx, series, site.RefTo(core.KindOfUsers, v.Named), most)
	for _, revision := range revisions {
		state, damaged := revision.State.Decode()
		if damaged != nil {
			return nil, damaged
		}
		v.groups = slices.DeleteFunc(v.groups, func(group core.ID) bool { return !state.IsInGroup(group) })
		if !revision.Seen.After(since) || revision.Before.IsZero() {
			return v, nil
		}
	}
	// The user did not exist then.
	v.groups = nil
	return v, err
}

// mayHaveRead is true for an object that was not there.
func (v *viewer) mayHaveRead(object core.Ref, revision history.Revision) bool {
	state, damaged := revision.State.Decode()
	switch of := cmp.Or(kinds.Of(object.Kind).BelongsTo, object.Kind); {
	case damaged != nil:
		return false
	case state == nil:
		return true
	case of == core.KindOfUsers:
		return object.ID == v.ID
	case of == core.KindOfGroups:
		return slices.Contains(v.groups, object.ID)
	}
	return state.LetsUse(v.Name, v.groups)
}

// openPart gives the end of a course in which the object has been open to the viewer, or all of it for nil.
// The object is open to them now.
func (v *viewer) openPart(c course) course {
	if v == nil {
		return c
	}
	isClosed := func(r history.Revision) bool { return !r.IsCurrent && !v.mayHaveRead(c.object, r) }
	for i, revision := range slices.Backward(c.revisions) {
		if isClosed(revision) {
			c.revisions = c.revisions[i+1:]
			break
		}
	}
	return c
}

// endingNow adds the object's present state to a course, or marks its last revision as that.
func (c course) endingNow(now history.EncodedState, lastObserved time.Time) course {
	if last := len(c.revisions) - 1; c.revisions[last].State != now {
		c.revisions = append(c.revisions, history.Revision{Before: lastObserved, State: now})
	}
	c.revisions[len(c.revisions)-1].IsCurrent = true
	return c
}
