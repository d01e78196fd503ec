package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
	"oneplan/web/templates"
)

const (
	rowsPerPage = 50
	// Each word of a search is a pass over all rows.
	longestSearch = 200
)

// narrow gives the rows that a list's address selects, in its order.
func narrow(
	view *browse.View, all []*browse.Row, query url.Values,
) (rows []*browse.Row, order browse.Order, problem string) {
	if len(query.Get("q")) > longestSearch {
		return nil, view.Order, "A search may have 200 characters."
	}
	rows, problem = view.Filter(all, query.Get("q"))
	for _, facet := range view.Facets {
		if value := query.Get(facet); value != "" {
			rows = view.ByFacet(rows, facet)[value]
		}
	}
	heading, descending := strings.CutPrefix(query.Get("sort"), "-")
	order = view.Order
	if column := view.ColumnUnder(heading); column >= 0 {
		order = browse.Order{Column: column, Descending: descending}
	}
	if order != view.Order {
		order.Sort(rows)
	}
	return rows, order, problem
}

func (v *visit) selection(view *browse.View) (keys map[string]bool) {
	v.session.with(func(state *state) { keys = maps.Clone(state.selected[view]) })
	return keys
}

func (v *visit) list(view *browse.View) error {
	all, isOld, err := v.listing(view)
	if err != nil {
		return err
	}
	page := templates.ListPage{
		View:  view,
		Total: len(all.rows),
		Read:  all.began,
		IsOld: isOld,
		Draft: v.session.staged(),
	}
	rows, order, problem := narrow(view, all.rows, v.r.Form)
	page.Paging = v.paging(len(rows), rowsPerPage)
	page.Order = order
	page.Problem = problem
	page.Selected = v.selection(view)
	page.Rows = templates.PageOf(rows, page.Paging)
	page.Hidden = len(page.Selected)
	for _, row := range rows {
		if page.Selected[row.Key] {
			page.Hidden--
		}
	}
	for _, facet := range view.Facets {
		values := slices.Sorted(maps.Keys(view.ByFacet(all.rows, facet)))
		if chosen := v.value(facet); chosen != "" && !slices.Contains(values, chosen) {
			values = append(values, chosen)
		}
		page.Facets = append(page.Facets, templates.Facet{Name: facet, Chosen: v.value(facet), Values: values})
	}
	if v.r.Header.Get("HX-Trigger") == "search" {
		v.w.Header().Set("HX-Replace-Url", page.Paging.With())
	}
	return v.render(http.StatusOK, templates.List(v.frame(), page))
}

// selectRows takes the ticks of one page into the selection, and then does what its button says.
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
	ticks := map[string]bool{}
	for key := range strings.SplitSeq(v.value("shown"), ",") {
		ticks[key] = action == "page"
	}
	for _, key := range v.r.Form["row"] {
		ticks[key] = true
	}
	if address, err := url.Parse(back); err == nil && action == "all" {
		matching, _, _ := narrow(view, all.rows, address.Query())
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
	case edits && len(selected) > 0:
		return v.redirect(templates.EditPath(view, action, "", back))
	case edits:
		v.tell(browse.Remark{Text: "Tick some rows first.", Tone: core.Careful})
	}
	return v.redirect(back)
}

func (v *visit) pick(view *browse.View, keys []string) ([]*browse.Row, error) {
	if err := v.requireOned(); err != nil {
		return nil, err
	}
	return view.Pick(v.ctx, v.app, keys)
}

func (v *visit) details(view *browse.View) error {

	rows, err := v.pick(view, []string{chi.URLParam(v.r, "key")})
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return core.ErrAbsent
	}
	row := rows[0]
	timeline, err := v.app.Timeline(v.ctx, row.Listed)
	if err != nil {
		return err
	}
	page := templates.DetailsPage{
		View:     view,
		Row:      row,
		Groups:   browse.Details(row),
		Staged:   v.session.staged().Of(row.Ref),
		Timeline: preview.Timeline(row.Ref, timeline.Runs, timeline.Outside),
	}
	return v.render(http.StatusOK, templates.Details(v.frame(), page))
}
