package spec

import (
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

// sections writes the settings of core.SectionOther as blocks.
func (w *writer) sections(t kind.Texts, settings []plan.Setting) {
	byName := map[string]map[int][]plan.Setting{}
	for _, setting := range settings {
		key, isText := core.ParseSectionKey(setting.Field.Key)
		if byName[key.Name] == nil {
			byName[key.Name] = map[int][]plan.Setting{}
		}
		if isText {
			byName[key.Name][key.Place] = append(byName[key.Name][key.Place], setting)
		}
	}
	for name, places := range core.Sorted(byName) {
		own := t.BlockFor(name)
		if len(places) == 0 {
			places[0] = nil
		}
		for _, elements := range core.Sorted(places) {
			switch {
			case own == nil:
				w.section(t, name, elements)
			case name == core.UserInputs:
				w.userInputs(own.Name, elements)
			default:
				w.ownSection(own, elements)
			}
		}
	}
}

func elementKey(setting plan.Setting) string {
	key, _ := core.ParseSectionKey(setting.Field.Key)
	return key.Key
}

func (w *writer) section(t kind.Texts, name string, elements []plan.Setting) {
	w.open(string(core.SectionOther))
	w.assign("name", quoted(name))
	if t.FirstIsMap[name] != "" {
		w.assign(keyAfterFirst, "true")
	}
	if len(elements) == 1 && elementKey(elements[0]) == "" {
		w.assign(keyValue, w.value(elements[0]))
	} else {
		w.elements(keyElements, elements)
	}
	w.close()
}

// elements writes a map, unless it would be empty.
func (w *writer) elements(name string, elements []plan.Setting) {
	if len(elements) == 0 {
		return
	}
	w.open(name, "=")
	for _, setting := range elements {
		w.assign(elementKey(setting), w.value(setting))
	}
	w.close()
}

func (w *writer) ownSection(own *kind.SectionBlock, elements []plan.Setting) {
	var extra []plan.Setting
	w.open(own.Name)
	for _, setting := range elements {
		if name := strings.ToLower(elementKey(setting)); slices.Contains(own.Keys, core.Key(name)) {
			w.assign(name, w.value(setting))
		} else {
			extra = append(extra, setting)
		}
	}
	w.elements(kind.ExtraName, extra)
	w.close()
}

func (w *writer) userInputs(block string, inputs []plan.Setting) {
	const shortest = 3
	for _, input := range inputs {
		w.open(block, quoted(elementKey(input)))
		isAsked := w.asked[input.Field.Address()] != ""
		parts := strings.SplitN(input.Value.Reveal(), "|", core.InputParts)
		// The variable that is asked for then holds the default alone.
		hidesDefault := len(parts) == core.InputParts && input.Value.Secrets() != nil &&
			(input.Value.IsWhollySecret() || slices.Equal(input.Value.Secrets(), parts[len(parts)-1:]))
		switch {
		case input.Value.IsAbsent():
			w.assign(kind.Delete.Name, "true")
		case input.Value.IsSecret() && (!isAsked || !hidesDefault),
			len(parts) < shortest, !slices.Contains([]string{"M", "O", core.UnsaidPart}, parts[0]):
			w.assign(keyDefinition, w.value(input))
		default:
			if parts[0] != core.UnsaidPart {
				w.assign("mandatory", strconv.FormatBool(parts[0] == "M"))
			}
			for i, text := range parts[1:] {
				written := quoted(text)
				if isAsked && i == len(inputParts)-1 {
					written = w.value(input)
				}
				if text != core.UnsaidPart {
					w.assign(inputParts[i], written)
				}
			}
		}
		w.close()
	}
}
