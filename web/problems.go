package web

import (
	"net/http"
	"slices"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/web/templates"
)

func (v *visit) problems() error {
	all, isOld, err := v.listing(browse.Problems)
	if err != nil {
		return err
	}
	paging := v.paging(len(all.rows), rowsPerPage)
	page := templates.ProblemsPage{
		Rows:   templates.PageOf(all.rows, paging),
		Paging: paging,
		IsRead: !all.began.IsZero(),
		IsOld:  isOld,
	}
	return v.render(http.StatusOK, templates.Problems(v.frame(), page))
}

// stageRemedy takes the remedy from the list, so that a request can name no other.
func (v *visit) stageRemedy() error {
	if err := v.requireSameZone(); err != nil {
		return err
	}
	all, _, err := v.listing(browse.Problems)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all.rows, func(row *browse.Row) bool { return row.Key == v.value("problem") })
	if at < 0 {
		v.tell(browse.Remark{Text: "That problem has changed or is gone. Nothing was staged.", Tone: core.Careful})
	} else {
		v.session.with(func(state *state) { state.notice = browse.StageRemedy(&state.draft, *all.rows[at].Problem) })
	}
	return v.redirect(v.cameFrom())
}
