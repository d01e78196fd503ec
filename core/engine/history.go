package engine

import (
	"context"
	"fmt"
	"regexp"
	"unicode/utf8"

	"oneplan/core"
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
		return fmt.Errorf("a run cannot be called %.70q: use up to 64 letters, digits, dots, hyphens and underscores, and not %q", name, LastRun)
	}
	return nil
}

// History gives the selected runs, newest first.
func (e *Engine) History(ctx context.Context, filter core.RunFilter) ([]*core.Run, error) {
	return e.store.Runs(ctx, filter)
}

// FindRun gives the one run that a word selects among those of within: LastRun, the latest of that
// name, or the one whose id starts so. The cloud of within narrows only the search by name.
func (e *Engine) FindRun(ctx context.Context, word string, within core.RunFilter) (*core.Run, error) {
	named, identified := within, within
	named.Name, named.Limit = word, 1
	identified.Cloud, identified.IDPrefix, identified.Limit = "", word, 2
	var filters []core.RunFilter
	switch {
	case word == LastRun:
		named.Name, named.Cloud = "", ""
		filters = append(filters, named)
	case idForm.MatchString(word):
		filters = append(filters, named, identified)
	case word != "":
		filters = append(filters, named)
	}
	for _, filter := range filters {
		switch runs, err := e.store.Runs(ctx, filter); {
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
