package web

import (
	"fmt"
	"net/http"
	"strings"

	"oneplan/core/browse"
	"oneplan/web/templates"
)

// search looks through every list, as far as those have been read, and through the user's saved filters.
func (v *visit) search() error {
	const most = 30
	text := fmt.Sprintf("%.*s", longestSearch, strings.TrimSpace(v.value("q")))
	page := templates.SearchPage{Text: text}
	filters, err := v.app.SavedFilters(v.ctx)
	if err != nil {
		return err
	}
	fits := func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(text)) }
	for _, saved := range filters {
		if view := browse.ViewCalled(saved.List); view != nil && fits(saved.Name) {
			path := templates.FilterPath(view, saved.Filter)
			found := templates.Found{Kind: "filter", Name: saved.Name, About: saved.Filter, Path: path}
			page.Found = append(page.Found, found)
		}
	}
	if text == "" {
		return v.render(http.StatusOK, templates.Search(v.frame(), page))
	}
	for _, entry := range templates.Menu(v.frameWithoutNotice()) {
		if strings.HasPrefix(strings.ToLower(entry.Name), strings.ToLower(text)) {
			page.Found = append(page.Found, templates.Found{Kind: "page", Name: entry.Name, Path: entry.Path})
		}
	}
	goesToFirst := v.value("go") != ""
	wait := briefWait
	if goesToFirst {
		// Which result is the first is known only once every list has been read.
		wait = requestTimeout / 2
	}
	lists, _, err := v.listingsWithin(wait, browse.Views)
	if err != nil {
		return err
	}
	rows := map[*browse.View][]*browse.Row{}
	for view, all := range lists {
		rows[view] = all.rows
		page.IsReading = page.IsReading || !all.isRead()
	}
	hits, total := browse.Search(text, rows, most)
	page.More = total - len(hits)
	for _, hit := range hits {
		ref := hit.Row.Ref
		found := templates.Found{Kind: hit.Kind(), Name: ref.Name, About: hit.About(), Path: templates.ObjectPath(ref)}
		page.Found = append(page.Found, found)
	}
	if goesToFirst && len(page.Found) > 0 && !page.IsReading {
		return v.redirect(page.Found[0].Path)
	}
	return v.render(http.StatusOK, templates.Search(v.frame(), page))
}
