package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/spec"
)

// Census counts VMs by their states.
type Census map[core.PowerState]int

// Problems gives what needs attention among all that the caller sees, the most urgent first, and counts the VMs that
// it has looked at. If a kind cannot be read, it gives the rest with the error.
func (s Session) Problems(ctx context.Context) ([]core.Problem, Census, error) {
	defs := slices.DeleteFunc(observedKinds(), func(def *kind.Def) bool { return def.Watch.Problems == nil })
	v, err := s.survey(ctx, defs)
	if err != nil {
		return nil, nil, err
	}
	census := Census{}
	all, err := s.problemsOfRuns(ctx)
	ofTasks, unread := s.problemsOfTasks(ctx)
	all = append(all, ofTasks...)
	err = cmp.Or(err, unread)
	for _, def := range defs {
		own, failure := v.problemsOf(ctx, def, census)
		all = append(all, own...)
		err = cmp.Or(err, failure)
	}
	slices.SortStableFunc(all, func(a, b core.Problem) int {
		return cmp.Or(cmp.Compare(a.Code.Urgency(), b.Code.Urgency()),
			cmp.Compare(a.Object.String(), b.Object.String()))
	})
	for _, failure := range core.Sorted(v.unread) {
		if !errors.Is(failure, core.ErrForbidden) {
			err = cmp.Or(err, failure)
		}
	}
	return all, census, err
}

func (v *survey) problemsOf(ctx context.Context, def *kind.Def, census Census) (all []core.Problem, err error) {
	var auditors []kind.Auditor
	for _, audit := range kinds.Audits {
		if auditor := audit.Begin(&v.snapshot.Site); audit.Of == def.Kind && auditor != nil {
			auditors = append(auditors, auditor)
		}
	}
	var mu sync.Mutex
	isRead := v.each(ctx, def, func(item kind.Listed) {
		for _, auditor := range auditors {
			auditor.Count(item)
		}
		var failure error
		item.BusyFor, failure = v.busyFor(ctx, item)
		own := def.Watch.Problems(item)
		if core.OnlyUses(item.Cloud.Site.Caller, item.Object) {
			for i := range own {
				own[i].Remedy = nil
				own[i].Advice = "Tell its owner, " + core.OwnerOf(item.Object) + "."
			}
		}
		mu.Lock()
		defer mu.Unlock()
		if def.Kind.RunsGuests() {
			census[item.Object.Status().Power]++
		}
		all = append(all, own...)
		err = cmp.Or(err, failure)
	})
	if !isRead {
		return all, err
	}
	for _, auditor := range auditors {
		miscounted, failure := v.confirmed(ctx, auditor)
		all = append(all, miscounted...)
		err = cmp.Or(err, failure)
	}
	return all, err
}

// busyFor asks the observations, because the server keeps no time for most of its states.
func (v *survey) busyFor(ctx context.Context, item kind.Listed) (time.Duration, error) {
	status := item.Object.Status()
	if status.Phase != core.Busy && status.Phase != core.Queued {
		return 0, nil
	}
	revisions, err := v.store.Revisions(ctx, history.SeriesOf(&v.snapshot.Site), item.Ref, 1)
	if len(revisions) == 0 {
		return 0, err
	}
	if state, err := revisions[0].State.Decode(); err != nil || state.Busy != status.State {
		return 0, err
	}
	return v.snapshot.Now.Sub(revisions[0].Seen), nil
}

// confirmed gives the sums that are wrong both before and after the counting. Others have only moved meanwhile.
func (v *survey) confirmed(ctx context.Context, auditor kind.Auditor) ([]core.Problem, error) {
	before := auditor.Problems(v.snapshot)
	if len(before) == 0 {
		return nil, nil
	}
	after := core.NewSnapshot(v.snapshot.Site)
	if err := v.Cloud.Observe(ctx, core.NeedLists(auditor.Reads()...), after); err != nil {
		return nil, err
	}
	texts := map[core.Ref]string{}
	for _, problem := range auditor.Problems(after) {
		texts[problem.Object] = problem.Text
	}
	hasMoved := func(problem core.Problem) bool { return texts[problem.Object] != problem.Text }
	return slices.DeleteFunc(before, hasMoved), nil
}

// StageRemedy puts the remedy of a problem into a draft, as a form would.
func StageRemedy(draft *spec.Draft, problem core.Problem) error {
	def := kinds.Of(problem.Object.Kind)
	for _, assignment := range problem.Remedy {
		attribute, text, _ := strings.Cut(assignment, "=")
		field, fault := spec.ParseAttribute(def, attribute)
		if fault != nil {
			return fault
		}
		draft.Put(spec.Setting{Object: problem.Object, Field: field, Value: spec.ParseValue(def, field, text)})
	}
	return nil
}
