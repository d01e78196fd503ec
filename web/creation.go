package web

import (
	"cmp"
	"net/http"

	"oneplan/core/browse"
	"oneplan/web/templates"
)

// create stages new objects, unless a plan for them objects.
func (v *visit) create(view *browse.View) error {
	if err := cmp.Or(v.requireSameZone(), v.requireOned()); err != nil {
		return err
	}
	known, err := v.app.Referred(v.ctx, view.Kinds[0])
	if err != nil {
		return err
	}
	draft := v.session.staged()
	form := view.CreationForm(known, draft)
	show := func(status int) error { return v.render(status, templates.Creation(v.frame(), view, form)) }
	for _, entry := range form.Entries {
		if entry.Reshapes {
			entry.Text = cmp.Or(v.value(templates.EntryName(entry)), v.keptFields().Get(templates.EntryName(entry)))
		}
	}
	form.Reshape(draft)
	if !v.isPost() {
		return show(http.StatusOK)
	}
	v.typeInto(form)
	if v.value("reshape") != "" {
		return show(http.StatusOK)
	}
	creation := form.Creation(draft)
	if creation == nil {
		v.tell(form.Object(nil))
		return show(http.StatusUnprocessableEntity)
	}
	objections, err := creation.Try(v.ctx, v.app)
	if err != nil {
		return err
	}
	if len(objections) > 0 {
		v.tell(form.Object(objections))
		return show(http.StatusUnprocessableEntity)
	}
	v.session.with(func(state *state) { state.notice = creation.Stage(&state.draft) })
	return v.redirect(templates.ListPath(view))
}
