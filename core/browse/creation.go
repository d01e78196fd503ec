package browse

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/core/value"

	"oneplan/core/spec"
)

// CanCreate reports whether the list has a form for new objects.
func (v *View) CanCreate() bool { return len(v.Kinds) == 1 && v.Kinds[0].Deletion != nil }

// OffersCreation reports whether that form is of use to the caller.
func (v *View) OffersCreation(caller core.Caller) bool {
	return v.CanCreate() && (caller.IsAdmin() || !v.Creation.ForAdmins)
}

// CreationForm gives the form for new objects. The snapshot is from app.Service.Referred.
func (v *View) CreationForm(known *core.Snapshot, draft *spec.Draft) *Form {
	def := v.Kinds[0]
	f := &Form{Heading: "New " + def.Kind.Noun(), Advice: v.Creation.Advice, def: def, cloud: known}
	f.check = f.checkCreation
	f.Reshape(draft)
	return f
}

// Reshape makes the entries of a form for new objects anew, and keeps what has been typed.
// It is for when the text of an entry that Reshapes has changed.
func (f *Form) Reshape(draft *spec.Draft) {
	typed := map[core.Address]string{}
	first := ""
	for _, e := range f.Entries {
		typed[e.Field.Address()] = e.Text
		if e.Reshapes {
			first = e.Text
		}
	}
	creation := f.def.List.Creation
	f.Entries = nil
	if !f.def.HasNoName {
		name := &Entry{Field: kind.Name.Address(), Now: "several names between commas make several", IsLong: true}
		f.Entries = []*Entry{name}
	}
	for i, attribute := range creation.Attributes {
		entry := f.attributeEntry(attribute)
		entry.Reshapes = i == 0 && creation.Entries != nil
		f.put(entry)
	}
	if creation.Entries != nil {
		for _, given := range creation.Entries(f.cloud, first) {
			f.put(f.entryOf(given))
		}
	}
	rest := f.attributeEntries(suitsCreation)
	for _, line := range f.def.Fields {
		if texts, isMap := line.Type.(kind.Texts); isMap && texts.IsKeyValueList() {
			entry := f.attributeEntry(line.Name)
			entry.Section = Title(line.Name)
			rest = append(rest, entry)
		}
	}
	for _, entry := range append(rest, f.belongingEntries()...) {
		if f.indexOf(entry.Field) < 0 {
			f.Entries = append(f.Entries, entry)
		}
	}
	for _, e := range f.Entries {
		e.Text = cmp.Or(typed[e.Field.Address()], e.Text)
	}
	f.offer(f.cloud, draft, true)
}

// belongingEntries are for what comes with a new object, as its quotas do with a user.
func (f *Form) belongingEntries() (entries []*Entry) {
	for _, def := range kinds.All {
		if def.BelongsTo != f.def.Kind {
			continue
		}
		theirs := &Form{def: def, cloud: f.cloud}
		for _, attribute := range def.List.Creation.Attributes {
			entry := theirs.attributeEntry(attribute)
			entry.Section = def.List.Name
			entry.belongsIn = def.Kind
			entries = append(entries, entry)
		}
	}
	return entries
}

func (f *Form) attributeEntry(attribute string) *Entry {
	field, fault := spec.ParseAttribute(f.def, attribute)
	if fault != nil {
		section := core.Field{Section: core.Section(attribute)}
		return &Entry{Field: section, Now: "a line for each key, as KEY=value", HasLines: true, isMap: true}
	}
	return f.valueEntry(field)
}

func (f *Form) indexOf(field core.Field) int {
	return slices.IndexFunc(f.Entries, func(e *Entry) bool { return e.Field.Address() == field.Address() })
}

// put adds an entry, or replaces the one for its field.
func (f *Form) put(entry *Entry) {
	if at := f.indexOf(entry.Field); at >= 0 {
		f.Entries[at] = entry
	} else {
		f.Entries = append(f.Entries, entry)
	}
}

// settingsOfNew gives what an entry asks for a new object, or what is wrong with it.
func (f *Form) settingsOfNew(e *Entry) (settings []spec.Setting, problem string) {
	object := core.Ref{Kind: cmp.Or(e.belongsIn, f.def.Kind)}
	if setting, isGiven := f.settingOf(e, object); isGiven && !e.isMap && !e.Field.Is(core.KeyName) {
		settings = append(settings, setting)
	}
	for line := range strings.Lines(e.Text) {
		key, text, hasValue := strings.Cut(strings.TrimSpace(line), "=")
		if !e.isMap || key == "" && !hasValue {
			continue
		}
		if !hasValue {
			return nil, "Write each line as KEY=value."
		}
		field := e.Field.With(core.Key(strings.ToUpper(strings.TrimSpace(key))))
		text = strings.TrimSpace(text)
		if field.IsEncoded() && !core.IsEncodedText(text) {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
		value := f.masker().Mask(field, value.Plain(text))
		settings = append(settings, spec.Setting{Object: object, Field: field, Value: value})
	}
	for _, setting := range settings {
		problem = cmp.Or(problem, judgeForm(setting).Text)
	}
	return settings, problem
}

func (f *Form) checkCreation() bool {
	for _, e := range f.Entries {
		_, e.Problem = f.settingsOfNew(e)
	}
	if refuses := f.def.List.Creation.Refuses; refuses != nil {
		f.refuse(refuses(f.cloud, f.typed))
	}
	return !f.HasProblem()
}

// Creation is what a form asks for new objects. It shares nothing with the form, so it can be tried in the background.
type Creation struct {
	objects  []core.Ref
	settings []spec.Setting
	// trial also has the other objects that are staged to be created: the new ones may name those.
	trial  spec.Draft
	fields []core.Field
}

// Creation gives what has been typed, or nil once an entry has a problem.
func (f *Form) Creation(draft *spec.Draft) *Creation {
	if !f.Check(draft) {
		return nil
	}
	c := &Creation{}
	var own []spec.Setting
	var values []string
	for _, e := range f.Entries {
		settings, _ := f.settingsOfNew(e)
		own = append(own, settings...)
		values = append(values, strings.TrimSpace(e.Text))
		c.fields = append(c.fields, e.Field)
	}
	names := f.Entries[0].Items()
	if f.def.HasNoName {
		names = []string{strings.Join(strings.Fields(strings.Join(values, " ")), " ")}
	}
	if len(names) == 0 || names[0] == "" {
		f.Entries[0].Problem = "Fill this in."
		return nil
	}
	if !slices.ContainsFunc(own, func(s spec.Setting) bool { return s.Object.Kind == f.def.Kind }) {
		// A draft knows an object only by a setting.
		keep := spec.Setting{Object: core.Ref{Kind: f.def.Kind}, Field: kind.Delete.Address(), Value: value.Bool(false)}
		own = slices.Insert(own, 0, keep)
	}
	staged := draft.NewObjects()
	for _, name := range core.Distinct(names) {
		object := f.cloud.Site.RefTo(f.def.Kind, core.Unresolved(value.Composed(name)))
		if slices.Contains(staged, object) {
			f.Entries[0].Problem = preview.Safe(fmt.Sprintf("A new %s is staged already.", object))
			return nil
		}
		c.objects = append(c.objects, object)
		for _, setting := range own {
			setting.Object = f.cloud.Site.RefTo(setting.Object.Kind, core.Unresolved(object.Name))
			setting.IsOfCreation = true
			c.settings = append(c.settings, setting)
		}
	}
	for _, object := range staged {
		for _, setting := range draft.Of(object) {
			c.trial.Put(setting)
		}
	}
	c.Stage(&c.trial)
	return c
}

// Stage puts the new objects into a draft, and tells of that.
func (c *Creation) Stage(draft *spec.Draft) Remark {
	for _, setting := range c.settings {
		draft.Put(setting)
	}
	subject := c.objects[0].String()
	if len(c.objects) > 1 {
		subject = core.Count(len(c.objects), c.objects[0].Kind.Noun())
	}
	return Remark{Text: preview.Safe("Staged the creation of " + subject + "."), Tone: core.Good}
}

// Objection is why a creation cannot run, with the index of the entry that is at fault.
type Objection struct {
	Entry int
	Text  string
}

// Try plans the creation. It gives the objections that another value in the form can mend; a full quota, for one, is
// left to the preview.
func (c *Creation) Try(ctx context.Context, service app.Service) (objections []Objection, _ error) {
	request, faults := c.trial.Request()
	if len(faults) > 0 {
		return []Objection{{Text: findingText(faults[0])}}, nil
	}
	// A finding has the line of the setting that it is about, so each setting gets the number of its entry.
	for _, block := range request.Blocks {
		for i, setting := range block.Settings {
			block.Settings[i].Line = c.entryFor(setting.Field) + 1
		}
	}
	proposal, err := service.Propose(ctx, app.FromRequest(request), nil)
	if err != nil {
		return nil, err
	}
	isOwn := func(object core.Ref) bool {
		return object.Kind == c.objects[0].Kind && (kinds.Of(object.Kind).HasNoName ||
			slices.ContainsFunc(c.objects, func(own core.Ref) bool { return own.Name == object.Name }))
	}
	isBlocked := false
	for _, finding := range proposal.Plan.Findings {
		if finding.Severity != core.Blocker || !isOwn(finding.Object) {
			continue
		}
		isBlocked = true
		if finding.Code.IsAboutInput() || finding.Code == core.CodeInputNotAllowed {
			objections = append(objections, c.objectionTo(finding))
		}
	}
	for _, object := range c.objects {
		isCreated := func(change plan.Change) bool {
			return change.Creates() && isOwn(change.Object) &&
				(change.Object.Name == object.Name || kinds.Of(object.Kind).HasNoName)
		}
		if !isBlocked && !slices.ContainsFunc(proposal.Plan.Changes, isCreated) {
			return []Objection{{Text: preview.Safe(fmt.Sprintf("There is a %s already.", object))}}, nil
		}
	}
	return objections, nil
}

func (c *Creation) entryFor(field core.Field) int {
	return slices.IndexFunc(c.fields, func(own core.Field) bool {
		return own.Section == field.Section && (own.Key == field.Key || own.Key == "" || field.Key == "")
	})
}

// objectionTo also finds the entry of something that is missing, by its name in the finding's text.
func (c *Creation) objectionTo(finding core.Finding) Objection {
	at := finding.Origin.Line - 1
	told := core.Sentences(finding.Message, finding.Remedy).String()
	words := strings.FieldsFunc(told, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
	if at < 0 && finding.Code != core.CodeNameTaken {
		at = slices.IndexFunc(c.fields, func(field core.Field) bool {
			return !field.Is(core.KeyName) && c.trialLacks(field) && slices.Contains(words, string(field.Key))
		})
	}
	if finding.Code == core.CodeNotFound && finding.Origin.Line == 0 && at >= 0 {
		// The plan says that the object is missing, and how to create it.
		return Objection{at, "Fill this in: it is needed to create the " + c.objects[0].Kind.Noun() + "."}
	}
	return Objection{max(at, 0), findingText(finding)}
}

func (c *Creation) trialLacks(field core.Field) bool {
	_, isGiven := c.trial.Get(c.objects[0], field)
	return !isGiven
}

// Object puts the objections at their entries, and tells that nothing was staged.
func (f *Form) Object(objections []Objection) Remark {
	for _, objection := range slices.Backward(objections) {
		f.Entries[min(objection.Entry, len(f.Entries)-1)].Problem = objection.Text
	}
	return notStaged
}
