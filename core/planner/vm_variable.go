package planner

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

var (
	// A backslash shields the character after it, and stays.
	literalText = regexp.MustCompile(`^(?s:[^$\\]|\\.|\\$)+`)
	unescaped   = regexp.MustCompile(`(?s)\\.`)
	variableUse = regexp.MustCompile(`^\$(\w+)(?:\[[ \t]*(\w+)(?:[ \t]*,[ \t]*(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|([[:alnum:]]+)))?[ \t]*\])?`)
	// After a variable the server's parser stumbles over these, or swallows them.
	troubleAfter = regexp.MustCompile(`^(?:[ \t]*[,=\]]|[\w\[\n\\])`)
)

// variable is $NAME, $NAME[KEY] or $NAME[KEY, SELECTOR=selected].
type variable struct{ name, key, selector, selected string }

// hasVariable reports whether the server would look for a variable in a context value.
func hasVariable(text string) bool { return len(literalText.FindString(text)) < len(text) }

var anyVariable = regexp.MustCompile(`\$(\w+)(?:\[\s*(\w+))?`)

// variablesIn names the variables of a value as the server knows them, and nothing else of the value.
func variablesIn(text string) string {
	var names []string
	for _, use := range anyVariable.FindAllStringSubmatch(unescaped.ReplaceAllString(text, " "), -1) {
		name := "$" + use[1]
		if use[2] != "" {
			name += "[" + use[2] + "]"
		}
		names = append(names, strings.ToUpper(name))
	}
	return core.List(slices.Compact(names), "and")
}

// expand works out a context value as the server would, against the VM as the plan leaves it.
// One that is inherited from a template may name what is not there.
func (j *vmJob) expand(field core.Field, formula core.Value, inherited bool) (core.Value, *problem) {
	rest := core.AsStored(formula.Reveal())
	if !strings.Contains(rest, "$") || field.Key == "FILES_DS" {
		return formula, nil
	}
	var text strings.Builder
	// The masker finds the secrets within the result anew.
	result := core.Plain(rest)
	if formula.IsWhollySecret() {
		result = formula
	}
	for rest != "" {
		if literal := literalText.FindString(rest); literal != "" {
			text.WriteString(literal)
			rest = rest[len(literal):]
			continue
		}
		use := variableUse.FindStringSubmatch(rest)
		if use == nil {
			return result, mangled(field, "holds a $ that starts no variable of the server's, as in ${x}, $(x) or a last $")
		}
		shown := use[0]
		if formula.IsSecret() {
			shown = "a word after $"
		}
		if rest = rest[len(use[0]):]; troubleAfter.MatchString(rest) {
			return result, mangled(field, "holds "+shown+" followed by a character that the server would refuse or drop there")
		}
		switch value := j.valueOf(variable{strings.ToUpper(use[1]), strings.ToUpper(use[2]), strings.ToUpper(use[3]), use[4] + use[5]}); {
		case value.IsSealed():
			return result, problemf(core.CodeInvalidValue, "%s holds %s, whose value cannot be known when planning.", field, shown).fix("Write the value itself.")
		case value.Reveal() == "" && inherited:
		case value.Reveal() == "" && use[2] != "" && !formula.IsSecret():
			return result, problemf(core.CodeInvalidValue, "%s holds %s, but for this VM that has no %s.", field, shown, strings.ToUpper(use[2])).
				fix("Set that key there first, or write the value itself.")
		case value.Reveal() == "":
			return result, mangled(field, "holds "+shown+", which the server would replace with nothing")
		default:
			if text.WriteString(value.Reveal()); value.IsSecret() {
				result = result.Concealed()
			}
		}
	}
	if text.String() == core.AsStored(formula.Reveal()) {
		return formula, nil
	}
	return result.WithText(text.String()), nil
}

// valueOf gives a sealed value for what cannot be foreseen, and a secret for what looks like one.
func (j *vmJob) valueOf(v variable) core.Value {
	var value core.Value
	switch {
	case v.name == "TEMPLATE" || v.key == "TEMPLATE":
		return core.Sealed()
	case j.isNew && (v.name == "VMID" || v.name == "NIC" && (v.key == "MAC" || strings.HasPrefix(v.key, "IP"))):
		return core.Sealed()
	case v.key == "":
		value = j.single(v.name)
	case v.name == "USER":
		value = j.ownersTag(core.Field{Section: core.SectionTags, Key: core.Key(v.key)})
	case v.name == "NETWORK" && slices.Contains([]string{"NETWORK", "NETWORK_ID", "NIC_ID"}, v.selector):
		value = j.lookUpThrough(j.vm.VectorWith("NIC", v.selector, v.selected), core.KindNetwork, v.key)
	case v.name == "IMAGE" && slices.Contains([]string{"IMAGE", "IMAGE_ID"}, v.selector):
		value = j.lookUpThrough(j.vm.VectorWith("DISK", v.selector, v.selected), core.KindImage, v.key)
	default:
		value = j.inVector(v)
	}
	return j.masker.Mask(core.Field{Section: core.SectionTags, Key: core.Key(cmp.Or(v.key, v.name))}, value)
}

func (j *vmJob) single(name string) core.Value {
	vm := j.vm
	builtIn := core.Attrs{"NAME": vm.Name, "UID": j.owner.ID.String(), "UNAME": j.owner.Name, "GID": j.group.ID.String(), "GNAME": j.group.Name}
	if strings.HasSuffix(name, "ID") && builtIn[name] == core.NoID.String() {
		return core.Sealed()
	}
	if text := cmp.Or(builtIn[name], editedTo(j.size, core.Field{Key: core.Key(strings.ToLower(name))}).Or(vm.Template.Value(name)).Reveal()); text != "" {
		return core.Plain(text)
	}
	return j.finalValue(j.want.Tags, j.tags, core.Field{Section: core.SectionTags, Key: core.Key(name)})
}

func (j *vmJob) ownersTag(field core.Field) core.Value {
	if planned := j.settings[j.owner.Key()]; planned != nil && planned.tags[field.Key].Given {
		return planned.tags[field.Key].Value
	}
	if j.owner.ID == core.NoID {
		return core.Value{}
	}
	return j.cloud.WrittenSecrets.Mask(j.owner, field, j.lookUp(core.Lookup{Kind: core.KindUser, ID: j.owner.ID, Key: string(field.Key)}))
}

func (j *vmJob) inVector(v variable) core.Value {
	section := core.Section(strings.ToLower(v.name))
	vector := j.vm.Vector(v.name)
	if v.selector != "" {
		vector = j.vm.VectorWith(v.name, v.selector, v.selected)
	}
	switch {
	case vector == nil && v.selector != "":
		return core.Value{}
	case section == core.SectionContext:
		// The server would expand against the context from before, so a wished key must be literal.
		field := core.Field{Section: section, Key: core.Key(v.key)}
		if wish := j.want.Context[field.Key]; wish.Given && strings.Contains(wish.Value.Reveal(), "$") {
			return core.Sealed()
		} else if wish.Given {
			return wish.Value.WithText(core.AsStored(wish.Value.Reveal()))
		}
		return j.finalValue(nil, nil, field)
	case slices.Contains(core.HardwareSections, section):
		return j.finalValue(j.want.Hardware[section], j.hardware, core.Field{Section: section, Key: core.Key(strings.ToLower(v.key))})
	case section == core.SectionDisk && v.key == "SIZE":
		id := core.ID(number(vector["DISK_ID"]))
		return j.want.Disks[id].Or(core.MB(number(vector["SIZE"]))).Value()
	}
	return vector.Value(v.key)
}

// finalValue gives what a field holds after the edits, as secret as the spec or the server has it.
func (j *vmJob) finalValue(wishes core.AttrWishes, edits []core.Edit, field core.Field) core.Value {
	value := editedTo(edits, field).Or(j.stored(field))
	if wishes[field.Key].Value.IsSecret() || j.site.Encrypts(core.KindVM, field) {
		return value.Concealed()
	}
	return value
}

func editedTo(edits []core.Edit, field core.Field) core.Wish[core.Value] {
	for _, edit := range edits {
		if edit.Field.Section == field.Section && edit.Field.Key == field.Key {
			return core.Want(edit.After, core.Origin{})
		}
	}
	return core.Wish[core.Value]{}
}

// lookUpThrough reads from the network or image that a NIC or disk stands for.
func (j *vmJob) lookUpThrough(device core.Attrs, kind core.Kind, key string) core.Value {
	id, err := strconv.Atoi(device[strings.ToUpper(string(kind))+"_ID"])
	if err != nil {
		return core.Value{}
	}
	return j.lookUp(core.Lookup{Kind: kind, ID: core.ID(id), Range: device["AR_ID"], Key: key})
}

func (p *planner) lookUp(lookup core.Lookup) core.Value {
	value, read := p.cloud.Lookups[lookup]
	if !read {
		p.needs.Lookups[lookup] = true
	}
	return value
}
