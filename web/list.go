package web

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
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
	page.Elsewhere = selectedElsewhere(page.Selected, keysOf(page.Rows))
	page.Matching = fingerprint(keysOf(rows))
	page.Filter = filterOf(view, v.r.Form)
	if page.Saved, err = v.app.SavedFilters(v.ctx); err != nil {
		return err
	}
	page.Saved = slices.DeleteFunc(page.Saved,
		func(saved history.SavedFilter) bool { return saved.List != view.Word() })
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

// filterOf gives the search and the menus of a list's address as one filter.
func filterOf(view *browse.View, query url.Values) string {
	words := []string{query.Get("q")}
	for _, facet := range view.Facets {
		if value := query.Get(facet); value != "" {
			words = append(words, browse.Exactly(facet, value))
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// saveFilter removes the name if the form has no filter.
func (v *visit) saveFilter(view *browse.View) error {
	saved := history.SavedFilter{List: view.Word(), Name: v.value("name"), Filter: v.value("filter")}
	err := v.app.SaveFilter(v.ctx, saved)
	if _, isWrong := errors.AsType[app.InputError](err); isWrong {
		v.tell(browse.Remark{Text: sentence(err.Error()), Tone: core.Bad})
	} else if err != nil {
		return err
	}
	return v.redirect(templates.FilterPath(view, saved.Filter))
}
