package web

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/web/templates"
)

// keptSets is how many sets of rows the dashboard keeps for each user's forms.
const keptSets = 20

// rowSets holds the rows that forms were opened for, by their fingerprints. They are the user's and not the
// session's, so that a form can be opened again after a new sign-in.
type rowSets struct {
	mu sync.Mutex
	of map[core.ID][][]string
}

// fingerprint is the same for the same keys, in whatever order.
func fingerprint(keys []string) string {
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(keys)), ",")))
	return hex.EncodeToString(sum[:8])
}

func (s *rowSets) keep(user core.ID, keys []string) (name string) {
	name = fingerprint(keys)
	if s.find(user, name) != nil {
		return name
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.of == nil {
		s.of = map[core.ID][][]string{}
	}
	s.of[user] = append([][]string{keys}, s.of[user][:min(len(s.of[user]), keptSets-1)]...)
	return name
}

func (s *rowSets) find(user core.ID, name string) []string {
	s.mu.Lock()
	sets := s.of[user]
	s.mu.Unlock()
	if at := slices.IndexFunc(sets, func(keys []string) bool { return fingerprint(keys) == name }); at >= 0 {
		return sets[at]
	}
	return nil
}

func (v *visit) selection(view *browse.View) (keys map[string]bool) {
	v.session.with(func(state *state) { keys = maps.Clone(state.selected[view]) })
	return keys
}

// selectedElsewhere is the fingerprint of the selected rows that are not on a page. That page's ticks leave it
// as it is.
func selectedElsewhere(selected map[string]bool, shown []string) string {
	others := maps.Clone(selected)
	for _, key := range shown {
		delete(others, key)
	}
	return fingerprint(slices.Collect(maps.Keys(others)))
}

func keysOf(rows []*browse.Row) []string {
	keys := make([]string, len(rows))
	for i, row := range rows {
		keys[i] = row.Key
	}
	return keys
}

// differsFromPage reports whether a fingerprint is another than the one that the form has sent.
func (v *visit) differsFromPage(field, now string) bool {
	return v.value(field) != "" && v.value(field) != now
}

// selectRows takes the ticks of one page into the selection, and then does what its button says. It goes on with no
// rows but those that the page has shown or counted.
func (v *visit) selectRows(view *browse.View) error {
	back := v.wayBack("back", templates.ListPath(view))
	action := v.value("do")
	if err := v.requireSameZone(); err != nil {
		return err
	}
	all, _, err := v.listing(view)
	if err != nil {
		return err
	}
	lookAgain := func(why string) error {
		v.tell(browse.Remark{Text: why + " Look at the list again.", Tone: core.Careful})
		return v.redirect(back)
	}
	shown := splitList(v.value("shown"))
	isShared := v.differsFromPage("elsewhere", selectedElsewhere(v.selection(view), shown))
	ticks := map[string]bool{}
	for _, key := range shown {
		ticks[key] = action == "page"
	}
	for _, key := range v.r.Form["row"] {
		ticks[key] = true
	}
	if address, err := url.Parse(back); err == nil && action == "all" {
		matching, _, _ := narrow(view, all.rows, address.Query())
		if v.differsFromPage("matching", fingerprint(keysOf(matching))) {
			return lookAgain("Other rows match by now, so none was selected.")
		}
		for _, row := range matching {
			ticks[row.Key] = true
		}
	}
	// Built from the rows, the selection loses what is gone, and holds nothing that a request has made up.
	selected := map[string]bool{}
	v.session.with(func(state *state) {
		for _, row := range all.rows {
			if tick, given := ticks[row.Key]; action != "none" && (tick || !given && state.selected[view][row.Key]) {
				selected[row.Key] = true
			}
		}
		state.selected[view] = selected
	})
	switch _, edits := view.Editor(action); {
	case edits && isShared:
		return lookAgain("The selection has been changed in another tab.")
	case edits && len(selected) > 0:
		set := v.server.sets.keep(v.session.user.ID, slices.Collect(maps.Keys(selected)))
		return v.redirect(templates.EditPath(view, action, "set", set, back))
	case edits:
		v.tell(browse.Remark{Text: "Tick some rows first.", Tone: core.Careful})
	}
	return v.redirect(back)
}
