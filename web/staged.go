package web

import (
	"net/http"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/spec"
	"oneplan/web/templates"
)

func (v *visit) stagedPage() error {
	all := v.session.staged().All()
	paging := v.paging(len(all), 2*rowsPerPage)
	return v.render(http.StatusOK, templates.Staged(v.frame(), templates.PageOf(all, paging), paging))
}

func (v *visit) dropStaged() error {
	v.session.with(func(state *state) {
		if v.r.PostForm.Has("all") {
			state.draft = spec.Draft{}
		}
		for _, setting := range state.draft.All() {
			if templates.SettingKey(setting) == v.value("setting") {
				state.draft.Drop(setting.Object, setting.Field)
			}
		}
	})
	return v.redirect(v.wayBack("back", "/staged"))
}

func (v *visit) planStaged() error {
	draft := v.session.staged()
	if draft.Len() == 0 {
		v.tell(browse.Remark{Text: "Nothing is staged.", Tone: core.Careful})
		return v.redirect("/staged")
	}
	return v.plan(origin{Source: app.FromDraft(draft), back: "/staged", staged: draft})
}

func (v *visit) stagedText() error {
	asSpec, asCommands := browse.AsText(v.session.staged())
	return v.render(http.StatusOK, templates.StagedText(v.frame(), asSpec, asCommands))
}
