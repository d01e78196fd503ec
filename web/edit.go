package web

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/web/templates"
)

// mostStaged bounds a session's draft.
const mostStaged = 200_000

func (v *visit) isPost() bool { return v.r.Method == http.MethodPost }

// edit reads the objects afresh. A form carries their keys, so that it stages for those that it has named,
// whatever has become of the selection in another tab.
func (v *visit) edit(view *browse.View) error {
	name := chi.URLParam(v.r, "editor")
	editor, known := view.Editor(name)
	if !known {
		return core.ErrAbsent
	}
	by, which, keys := v.targetsOf(view)
	if err := v.requireSameZone(); err != nil {
		return err
	}
	rows, err := v.pick(view, keys)
	switch {
	case err != nil:
		return err
	case len(rows) == 0:
		return refusal{http.StatusNotFound, "nothing that you may see is selected"}
	case v.isPost() && v.session.staged().Len()+len(rows) > mostStaged:
		return refusal{
			http.StatusUnprocessableEntity,
			fmt.Sprintf("no more than %d changes can be staged; apply or drop some first", mostStaged),
		}
	}
	back := v.wayBack("back", templates.ListPath(view))
	targets := templates.Targets{
		Zone: v.site.Zone,
		View: view,
		Rows: rows,
		Back: back,
		Here: templates.EditPath(view, name, by, which, back),
	}
	switch {
	case editor.IsStates:
		return v.editState(targets)
	case editor.Section != "":
		return v.editKeys(targets, editor.Section)
	}
	draft := v.session.staged()
	form := editor.Form(rows, draft)
	if form.NamesObjects() {
		known, err := v.app.Referred(v.ctx, rows[0].Def)
		if err != nil {
			return err
		}
		form.Suggest(known, draft)
	}
	return v.editForm(targets, form)
}

// targetsOf gives the keys of a form's rows, and the parameter by which its address names them: one row, or a set.
// An address that names neither takes the selection as it is now.
func (v *visit) targetsOf(view *browse.View) (by, which string, keys []string) {
	user := v.session.user.ID
	switch {
	case v.isPost():
		keys = splitList(v.value("rows"))
	case v.value("row") != "":
		keys = []string{v.value("row")}
	case v.value("set") != "":
		keys = v.server.sets.find(user, v.value("set"))
	default:
		keys = slices.Collect(maps.Keys(v.selection(view)))
	}
	if len(keys) == 1 {
		return "row", keys[0], keys
	}
	return "set", v.server.sets.keep(user, keys), keys
}

func (v *visit) editState(targets templates.Targets) error {
	shutdown := core.Shutdown(v.value("shutdown"))
	if !slices.Contains(core.Shutdowns, shutdown) {
		shutdown = browse.StagedShutdown(v.session.staged(), targets.Rows)
	}
	moves := browse.Moves(targets.Rows, shutdown)
	if !v.isPost() {
		return v.render(http.StatusOK, templates.States(v.frame(), targets, moves, shutdown))
	}
	chosen := slices.IndexFunc(moves, func(m browse.Move) bool { return string(m.State) == v.value("state") })
	if chosen < 0 {
		return refusal{http.StatusUnprocessableEntity, "a state is " + core.List(core.DesiredStates(), "or")}
	}
	v.session.with(func(state *state) { state.notice = moves[chosen].Stage(&state.draft) })
	if !moves[chosen].Possible() {
		return v.redirect(targets.Here)
	}
	return v.redirect(targets.Back)
}

func (v *visit) typeInto(form *browse.Form) {
	for _, entry := range form.Entries {
		// A set can have a box to tick for each name.
		texts := v.r.Form[templates.EntryName(entry)]
		if v.r.Form.Has("reshape") && texts == nil {
			continue
		}
		entry.Text = strings.ReplaceAll(strings.Join(texts, ","), "\r\n", "\n")
	}
}

func splitList(text string) []string { return strings.Split(text, ",") }

func (v *visit) editForm(targets templates.Targets, form *browse.Form) error {
	if !v.isPost() {
		return v.render(http.StatusOK, templates.Form(v.frame(), targets, form))
	}
	if v.r.Form.Has(templates.FingerprintName) && v.value(templates.FingerprintName) != form.Fingerprint() {
		v.tell(browse.Remark{
			Text: "Nothing was staged: the disks or NICs have changed since you opened this form. " +
				"It shows them as they are now.",
			Tone: core.Bad,
		})
		return v.render(http.StatusConflict, templates.Form(v.frame(), targets, form))
	}
	v.typeInto(form)
	var staged bool
	v.session.with(func(state *state) { state.notice, staged = form.Stage(&state.draft) })
	if !staged {
		return v.render(http.StatusUnprocessableEntity, templates.Form(v.frame(), targets, form))
	}
	return v.redirect(targets.Back)
}
func (v *visit) editKeys(targets templates.Targets, section core.Section) error {
	keys := browse.KeysOf(targets.Rows, section)
	page := templates.KeysPage{Targets: targets, Keys: keys, Draft: v.session.staged(), Key: v.value("key")}
	switch {
	case !v.isPost():
		page.Value, page.Hide = keys.Current(page.Draft, core.Key(page.Key))
		return v.render(http.StatusOK, templates.Keys(v.frame(), page))
	case v.r.PostForm.Has("remove"):
		v.stageKey(keys, keys.Field(core.Key(v.value("remove"))), value.Value{})
	case v.r.PostForm.Has("conceal"):
		v.conceal(keys, core.Key(v.value("conceal")))
	case v.r.PostForm.Has("unstage"):
		v.session.with(func(state *state) {
			browse.Unstage(&state.draft, keys.Rows, keys.Field(core.Key(v.value("unstage"))))
		})
	default:
		setting := v.typedSetting(&page)
		if page.KeyProblem+page.ValueProblem != "" {
			return v.render(http.StatusUnprocessableEntity, templates.Keys(v.frame(), page))
		}
		if keys.OnlyConceals(setting) {
			v.conceal(keys, setting.Field.Key)
		} else {
			v.stageKey(keys, setting.Field, setting.Value)
		}
	}
	return v.redirect(targets.Here)
}

func (v *visit) conceal(keys *browse.Keys, key core.Key) {
	v.tell(keys.Conceal(v.ctx, v.app, key))
	v.server.rows.outdate()
}
func (v *visit) stageKey(keys *browse.Keys, field core.Field, value value.Value) {
	v.session.with(func(state *state) {
		browse.Stage(&state.draft, keys.Rows, field, value)
		state.notice = browse.Remark{
			Text: preview.Safe("Staged "+field.String()) + " for " + browse.SubjectOf(keys.Rows) + ".",
			Tone: core.Good,
		}
	})
}

// typedSetting reads the form for one key. It puts what was typed back on the page, but for a secret,
// with what is wrong.
func (v *visit) typedSetting(page *templates.KeysPage) spec.Setting {
	page.Value = strings.ReplaceAll(v.value("value"), "\r\n", "\n")
	page.Hide = v.value("hide") != ""
	text := page.Value + v.value("secret")
	setting := page.Keys.Setting(page.Key, text, page.Hide || v.value("secret") != "")
	sample := setting
	sample.Value = value.Plain("x")
	switch fault := spec.Check(sample); {
	case setting.Field.Key == "":
		page.KeyProblem = "Give the key a name."
	case fault != nil:
		page.KeyProblem = browse.SpecErrorText(fault)
	case page.Value != "" && v.value("secret") != "":
		page.ValueProblem = "Fill in the value or the secret, not both."
	case text == "" && (setting.Value.IsSecret() || page.Keys.Held[setting.Field.Key].IsSecret()):
		page.ValueProblem = "Type the new secret. One that is there, or was typed before, is never shown."
	default:
		if verdict := browse.Judge(page.Draft, page.Keys.Rows, setting); verdict.Refuses {
			page.ValueProblem = verdict.Text
		}
	}
	if setting.Value.IsSecret() {
		// So that the form is not sent again without it.
		page.Value = ""
		page.Hide = true
	}
	return setting
}
