package spec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// ErrDoneOnce refuses to write as a spec what no spec can state.
var ErrDoneOnce = errors.New("a spec cannot state what is done once, such as a restart or a revert")

// CheckStatable refuses a request that has a command in it.
func CheckStatable(request plan.Request) error {
	for _, block := range request.Blocks {
		isCommand := func(s plan.Setting) bool { return kinds.Of(block.Kind).Field(s.Field).Command }
		if slices.ContainsFunc(kind.WithNewName(block).Settings, isCommand) {
			return ErrDoneOnce
		}
	}
	return nil
}

// concealed gives a draft in which each text that holds a secret is secret as a whole.
func (d *Draft) concealed() *Draft {
	concealed := d.Clone()
	for key, settings := range d.settings {
		if len(settings) == 0 {
			continue
		}
		settings = masked(settings)
		for i, setting := range settings {
			if setting.Value.IsSecret() && !setting.Value.IsWhollySecret() {
				settings[i].Value = value.Secret(value.Composed(value.AsStored(setting.Value.Reveal())))
			}
		}
		concealed.settings[key] = settings
	}
	return concealed
}

// HCL gives the spec file that asks for the same as the draft.
func (d *Draft) HCL() ([]byte, error) {
	request, faults := d.concealed().Request()
	if len(faults) > 0 {
		return nil, errors.New(faults[0].Message.String())
	}
	for i, block := range request.Blocks {
		// A rule has no name by which a block could mean it, but its name is made of its values.
		if def := kinds.Of(block.Kind); def.HasNoName && block.Chosen != nil {
			request.Blocks[i].Chosen = nil
			if fault := def.Read(&request.Blocks[i]); fault != nil {
				return nil, fault
			}
		}
	}
	isEmpty := func(block plan.Block) bool { return len(block.Settings) == 0 && block.Chosen != nil }
	request.Blocks = slices.DeleteFunc(request.Blocks, isEmpty)
	return HCL(request), CheckStatable(request)
}

// Commands gives the lines of onetui set that ask for the same as the draft, in the order of the kinds. Objects that
// get the same values share one. Each secret is asked for.
func (d *Draft) Commands() ([]string, error) {
	d = d.concealed()
	var lines []string
	for _, def := range kinds.All {
		var order [][]string
		names := map[string][]string{}
		for _, key := range d.order {
			settings := d.settings[key]
			if len(settings) == 0 || settings[0].Object.Kind != def.Kind {
				continue
			}
			words, err := assignments(def, settings)
			if err != nil {
				return nil, err
			}
			same := CommandLine(words)
			if _, isKnown := names[same]; !isKnown {
				order = append(order, words)
			}
			names[same] = append(names[same], nameOnCommandLine(def, settings[0].Object)...)
		}
		for _, words := range order {
			start := []string{"onetui", "set", string(def.Kind)}
			lines = append(lines, CommandLine(slices.Concat(start, names[CommandLine(words)], words)))
		}
	}
	return lines, nil
}

var plainName = regexp.MustCompile(`^\pL[^*?=]*$`)

// nameOnCommandLine takes the id where a name could mean another object, or be taken for a pattern or a flag.
func nameOnCommandLine(def *kind.Def, object core.Ref) []string {
	switch {
	case def.Kind.IsSingle(), def.HasNoName && object.ID == core.NoID:
		return nil
	case object.ID == core.NoID, !def.Kind.NamesRepeat() && !def.HasNoName && plainName.MatchString(object.Name):
		return []string{object.Name}
	}
	return []string{object.ID.String()}
}

func assignments(def *kind.Def, settings []Setting) (words []string, err error) {
	for _, setting := range settings {
		attribute := def.SpecName(setting.Field)
		switch value := setting.Value; {
		case value.IsSecret():
			words = append(words, "--ask", attribute)
		case value.IsAbsent():
			words = append(words, attribute+"=null")
		case value.Reveal() == "null":
			return nil, fmt.Errorf("a command would take the text null of %s for its removal", attribute)
		default:
			words = append(words, attribute+"="+value.Reveal())
		}
		if setting.Field.Is(core.KeyDelete) && setting.Value.IsTrue() {
			words = append(words, "--allow-delete")
		}
	}
	return words, nil
}
