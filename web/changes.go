package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/web/templates"
)

// changesSince gives no changes, and a sentence instead, if the visitor can mend the cause.
func (v *visit) changesSince() (_ *app.Changes, problem string, _ error) {
	since, err := history.ParseSince(v.since(), time.Now())
	if err != nil {
		return nil, sentence(err.Error()), nil
	}
	if err := v.requireOned(); err != nil {
		return nil, "", err
	}
	changes, err := v.app.Changes(v.ctx, app.ChangeFilter{Since: since, OnlyOutside: v.value("outside") != ""})
	if errors.Is(err, app.ErrNotObserved) {
		return nil, "The cloud has not been observed yet. Start oneweb with --observer, or run onetui observe.", nil
	}
	return changes, "", err
}

func (v *visit) since() string { return cmp.Or(v.value("since"), browse.DefaultSince) }

func (v *visit) changes() (err error) {
	page := templates.ChangesPage{Since: v.since(), OnlyOutside: v.value("outside") != ""}
	if page.Changes, page.Problem, err = v.changesSince(); err != nil {
		return err
	}
	if page.Changes != nil {
		page.Paging = v.paging(len(page.Changes.Differences), entriesPerPage)
	}
	return v.render(http.StatusOK, templates.CloudChanges(v.frame(), page))
}

// planReversal compares anew, so that it takes back only what still differs.
func (v *visit) planReversal() error {
	if err := v.requireSameZone(); err != nil {
		return err
	}
	changes, problem, err := v.changesSince()
	if changes == nil {
		return cmp.Or[error](err, refusal{http.StatusUnprocessableEntity, problem})
	}

	isTicked := map[string]bool{}
	for _, key := range v.r.Form["change"] {
		isTicked[key] = true
	}
	chosen := slices.DeleteFunc(changes.Differences, func(d history.Difference) bool {
		return !isTicked[browse.DifferenceKey(d)]
	})
	back := v.wayBack("back", "/changes")
	if len(chosen) == 0 {
		v.tell(browse.Remark{Text: "Tick some changes first.", Tone: core.Careful})
		return v.redirect(back)
	}
	source := app.FromDifferences(chosen, v.value("delete") != "")
	return v.plan(origin{Source: source, title: msgWayBack.With(), back: back})
}

var msgWayBack = core.DefineMessage("web.way-back", "The way back from changes")
