package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"oneplan/core/browse"
	"oneplan/web/templates"
)

func (v *visit) pick(view *browse.View, keys []string) ([]*browse.Row, error) {
	if err := v.requireOned(); err != nil {
		return nil, err
	}
	return view.Pick(v.ctx, v.app, keys)
}

func (v *visit) details(view *browse.View) error {
	if err := v.requireOned(); err != nil {
		return err
	}
	read, err := view.ReadPage(v.ctx, v.app, chi.URLParam(v.r, "key"))
	if err != nil {
		return err
	}
	page := templates.DetailsPage{View: view, Page: read, Staged: v.session.staged().Of(read.Row.Ref)}
	relations := browse.RelationsOf(read.Row.Ref)
	var views []*browse.View
	for _, relation := range relations {
		views = append(views, relation.View)
	}
	lists, _, err := v.listings(views...)
	if err != nil {
		return err
	}
	for _, relation := range relations {
		all := lists[relation.View]
		page.IsReading = page.IsReading || !all.isRead()
		if rows := relation.Among(all.rows); len(rows) > 0 {
			page.Related = append(page.Related, templates.Related{Relation: relation, Rows: rows})
		}
	}
	return v.render(http.StatusOK, templates.Details(v.frame(), page))
}
