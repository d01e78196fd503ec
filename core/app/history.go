package app

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/history"
)

// LastRun selects the newest run.
const LastRun = "last"

var (
	nameForm = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
	// A shorter start of an id could be a mistyped name.
	idForm = regexp.MustCompile(`^[0-9a-f]{6,12}$`)
)

// CheckName refuses a name by which a run could not be found again. The empty name is none.
func CheckName(name string) error {
	if name != "" && (!nameForm.MatchString(name) || utf8.RuneCountInString(name) > 64 || name == LastRun) {
		return InputError(fmt.Sprintf("a run cannot be called %.70q: use up to 64 letters, digits, dots, hyphens and "+
			"underscores, and not %q", name, LastRun))
	}
	return nil
}

// History is Runs for the history as a whole. It has those of every cloud and user, unless the session hides others.
// It then needs no cloud.
func (s Session) History(ctx context.Context, filter history.RunFilter) ([]*history.Run, error) {
	if s.HidesOthers {
		return s.Runs(ctx, filter)
	}
	return s.store.Runs(ctx, filter)
}

// FindRun gives the one run of the History that a word selects among those of within: LastRun, the latest of that
// name, or the one whose id starts so. The cloud of within narrows only the search by name.
func FindRun(ctx context.Context, service Service, word string, within history.RunFilter) (*history.Run, error) {
	for _, filter := range filtersFor(word, within) {
		switch runs, err := service.History(ctx, filter); {
		case err != nil:
			return nil, err
		case len(runs) > 1:
			return nil, fmt.Errorf("several runs start with %q; give more of the id", word)
		case len(runs) == 1:
			return runs[0], nil
		}
	}
	return nil, fmt.Errorf("there is no run %.70q; onetui history lists them", word)
}

// FindOwnRun is FindRun for a run that is to be undone or resumed. A name means the caller's latest run of that name,
// and another user's only if the caller has none.
func FindOwnRun(ctx context.Context, service Service, word string) (*history.Run, error) {
	site, err := service.Site(ctx)
	if err != nil {
		return nil, err
	}
	if word != "" {
		own, err := service.Runs(ctx, history.RunFilter{Name: word, Owner: &site.Caller.ID, Limit: 1})
		if err != nil || len(own) > 0 {
			return cmp.Or(own...), err
		}
	}
	return FindRun(ctx, service, word, history.RunFilter{Cloud: site.Cloud})
}

func filtersFor(word string, within history.RunFilter) []history.RunFilter {
	named := within
	named.Name = word
	named.Limit = 1
	identified := within
	identified.Cloud = ""
	identified.IDPrefix = word
	identified.Limit = 2
	switch {
	case word == "":
		return nil
	case word == LastRun:
		named.Name = ""
		named.Cloud = ""
	case idForm.MatchString(word):
		return []history.RunFilter{named, identified}
	}
	return []history.RunFilter{named}
}

// Runs gives the selected runs of the session's cloud that the caller may see, newest first. Where others are hidden,
// those are the runs that the caller began, or whose plan they saved.
func (s Session) Runs(ctx context.Context, filter history.RunFilter) ([]*history.Run, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	// A run that is asked for by its id is told to be of another cloud, where nothing is hidden.
	if s.HidesOthers || filter.ID == "" {
		filter.Cloud = site.Cloud
	}
	if s.HidesOthers && !site.Caller.IsAdmin() {
		filter.Owner = &site.Caller.ID
	}
	return s.store.Runs(ctx, filter)
}

// RunOf gives one run. One that the caller may not see is core.ErrAbsent too.
func RunOf(ctx context.Context, service Service, id core.RunID) (*history.Run, error) {
	return oneRun(ctx, service, history.RunFilter{ID: id})
}

func oneRun(ctx context.Context, service Service, filter history.RunFilter) (*history.Run, error) {
	if filter.ID == "" {
		return nil, core.ErrAbsent
	}
	runs, err := service.Runs(ctx, filter)
	if err != nil || len(runs) == 0 {
		return nil, cmp.Or(err, core.ErrAbsent)
	}
	return runs[0], nil
}

// RunsOn gives the latest runs that have changed an object.
func (s Session) RunsOn(ctx context.Context, object core.Ref) ([]*history.Run, error) {
	const recent = 10
	filter := history.RunsOn(object)
	filter.Limit = recent
	filter.Excerpts = true
	runs, err := s.Runs(ctx, filter)
	isAboutAnother := func(run *history.Run) bool {
		_, isChanged := run.ChangeOf(object)
		return !isChanged
	}
	return slices.DeleteFunc(runs, isAboutAnother), err
}

// Namesakes gives, newest first, the other runs of a run's zone that have its name and pass the test.
func Namesakes(
	ctx context.Context, service Service, run *history.Run, test func(*history.Run) bool,
) (ids []core.RunID, _ error) {
	if run.Name == "" {
		return nil, nil
	}
	named, err := service.Runs(ctx, history.RunFilter{Name: run.Name})
	for _, other := range named {
		if other.ID != run.ID && other.Plan.Zone == run.Plan.Zone && test(other) {
			ids = append(ids, other.ID)
		}
	}
	return ids, err
}
