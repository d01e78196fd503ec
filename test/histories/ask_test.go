package histories

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/kind"
	"oneplan/core/spec"
)

// way is how a person says what they want.
type way string

const (
	bySpec         way = "spec"
	byCommand      way = "set"
	byEditForm     way = "edit form"
	byCreationForm way = "creation form"
)

// request is some wishes, and the way in which they are given. Only a spec has more than one.
type request struct {
	way    way
	wishes []wish
}

func (r request) String() string {
	if r.way == bySpec {
		return specOf(r.wishes)
	}
	return fmt.Sprintf("%s: %s (from %q)", r.way, r.wishes[0], r.wishes[0].oldName)
}

// errRefused is for a request that a front end does not take.
var errRefused = errors.New("the request is refused")

func (p *process) sourceOf(r request) (app.Source, error) {
	if r.way == bySpec {
		access := spec.Access{Getenv: func(string) string { return "a-password" }}
		loaded, faults := spec.Load([]spec.File{{Name: "spec.hcl", Data: []byte(specOf(r.wishes))}}, access)
		if len(faults) > 0 {
			return app.Source{}, errRefused
		}
		return app.FromRequest(loaded), nil
	}
	w := r.wishes[0]
	if w.oldName != "" {
		w.assignments = append(slices.Clone(w.assignments), assignment{"name", w.name})
		w.name = w.oldName
	}
	draft := &spec.Draft{}
	stage := map[way]func(*spec.Draft, wish) error{
		byCommand: p.stageCommand, byEditForm: p.stageEditForm, byCreationForm: p.stageCreationForm,
	}
	err := stage[r.way](draft, w)
	return app.FromDraft(draft), err
}

func (p *process) stageCommand(draft *spec.Draft, w wish) error {
	objects, err := p.Find(p.ctx, w.def, []string{w.name})
	if err != nil || len(w.assignments) == 0 {
		return errRefused
	}
	for _, a := range slices.Concat(w.assignments, options(w.def)) {
		field, fault := spec.ParseAttribute(w.def, a.attribute)
		if fault != nil {
			return errRefused
		}
		draft.Put(spec.Setting{Object: objects[0], Field: field, Value: spec.ParseValue(w.def, field, a.value)})
	}
	return nil
}

func (p *process) stageEditForm(draft *spec.Draft, w wish) error {
	view := browse.ViewOf(w.def.Kind)
	var mu sync.Mutex
	var rows []*browse.Row
	err := p.List(p.ctx, []*kind.Def{w.def}, func(page []kind.Listed) {
		mu.Lock()
		defer mu.Unlock()
		for _, item := range page {
			if item.Ref.Name == w.name {
				rows = append(rows, view.RowOf(item))
			}
		}
	})
	editor, hasEditor := view.Editor("settings-all")
	if err != nil || len(rows) != 1 || !hasEditor {
		return errRefused
	}
	form := editor.Form(rows, draft)
	if !fillIn(form, w) {
		return errRefused
	}
	if _, isStaged := form.Stage(draft); !isStaged {
		return errRefused
	}
	return nil
}

func (p *process) stageCreationForm(draft *spec.Draft, w wish) error {
	view := browse.ViewOf(w.def.Kind)
	known, err := p.Referred(p.ctx, w.def)
	if err != nil || !view.CanCreate() {
		return errRefused
	}
	form := view.CreationForm(known, draft)
	if !w.def.HasNoName {
		form.Entries[0].Text = w.name
	}
	if !fillIn(form, w) {
		return errRefused
	}
	creation := form.Creation(draft)
	if creation == nil {
		return errRefused
	}
	if objections, err := creation.Try(p.ctx, p.Service); err != nil || len(objections) > 0 {
		return errRefused
	}
	creation.Stage(draft)
	return nil
}

// fillIn is false if the form lacks a field for one of the assignments.
func fillIn(form *browse.Form, w wish) bool {
	for _, a := range w.assignments {
		field, fault := spec.ParseAttribute(w.def, a.attribute)
		at := slices.IndexFunc(form.Entries, func(e *browse.Entry) bool { return e.Field.Address() == field.Address() })
		if fault != nil || at < 0 {
			return false
		}
		form.Entries[at].Text = a.value
	}
	return true
}

func specOf(wishes []wish) string {
	var text strings.Builder
	for _, w := range wishes {
		label := strconv.Quote(w.name)
		if w.def.HasNoName || w.def.Kind.IsSingle() {
			label = ""
		}
		assignments := slices.Concat(w.assignments, options(w.def))
		if w.oldName != "" {
			assignments = append(assignments, assignment{"renamed_from", w.oldName})
		}
		fmt.Fprintf(&text, "%s %s {\n%s}\n", w.def.Kind, label, bodyOf(w.def.Fields, assignments))
	}
	return text.String()
}

var attributeForm = regexp.MustCompile(`^(\w+)(?:\[(.*)\])?\.?(.*)$`)

// bodyOf writes assignments as the lines of a block.
func bodyOf(lines []kind.Field, assignments []assignment) string {
	var text strings.Builder
	byName := func(a assignment) (string, bool) { return attributeForm.FindStringSubmatch(a.attribute)[1], true }
	for name, own := range core.Grouped(assignments, byName) {
		line := lines[slices.IndexFunc(lines, func(line kind.Field) bool { return line.SpecName() == name })]
		match := attributeForm.FindStringSubmatch(own[0].attribute)
		value := literalOf(own[0].value)
		switch t := line.Type.(type) {
		case kind.Scalar:
			if t.Secret {
				value = `env("PASSWORD")`
			}
			fmt.Fprintf(&text, "  %s = %s\n", name, value)
		case kind.Texts:
			fmt.Fprintf(&text, "  %s = { %s = %s }\n", name, match[3], value)
		case kind.Members, kind.Items:
			fmt.Fprintf(&text, "  %s = { %s = [%s] }\n", name, match[3], value)
		case kind.Records:
			var inner []assignment
			for pair := range strings.FieldsSeq(own[0].value) {
				key, value, _ := strings.Cut(pair, "=")
				inner = append(inner, assignment{key, value})
			}
			fmt.Fprintf(&text, "  %s {\n%s  }\n", name, bodyOf(t.Fields, inner))
		case kind.Part:
			text.WriteString(partOf(name, match[2], t, own))
		}
	}
	return text.String()
}

func partOf(name, which string, t kind.Part, assignments []assignment) string {
	var inner []assignment
	for _, a := range assignments {
		a.attribute = attributeForm.FindStringSubmatch(a.attribute)[3]
		if t.IsLabelled && a.attribute == string(t.Keys[0]) {
			name += " " + strconv.Quote(a.value)
		} else {
			inner = append(inner, a)
		}
	}
	body := bodyOf(t.Fields, inner)
	switch {
	case t.IsMap:
		name += " ="
	case t.By == kind.ByIDOrName:
		body += fmt.Sprintf("  name = %q\n", which)
	case which != "":
		body += "  id = " + which + "\n"
	}
	return fmt.Sprintf("  %s {\n%s  }\n", name, body)
}

func literalOf(value string) string {
	if slices.Contains([]string{"null", "true", "false"}, value) {
		return value
	}
	return strconv.Quote(value)
}
