package spec

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
)

// setParts hands over the add and the remove of a set.
func (d *decoder) setParts(a attribute, take func(part attribute, adds bool)) {
	if _, isList := a.expr.(*hclsyntax.TupleConsExpr); isList {
		d.invalid(a.origin, faultf("%s must say what to add and what to remove; all else stays.", a.name).fix("Write %s = { add = [...] }.", a.name))
		return
	}
	for _, entry := range d.entries(a, "add = [...], remove = [...]") {
		if entry.name != string(KeyAdd) && entry.name != string(KeyRemove) {
			d.invalid(entry.origin, faultf("there is no %q in %s.", entry.name, a.name).fix("It can hold add and remove."))
			continue
		}
		take(entry, entry.name == string(KeyAdd))
	}
}

func (d *decoder) set(into *core.SetIntent) func(attribute) {
	return func(a attribute) {
		d.setParts(a, func(part attribute, adds bool) {
			list := map[bool]*[]core.NameOrID{true: &into.Add, false: &into.Remove}[adds]
			*list = append(*list, d.namesOrIDs(part)...)
		})
	}
}

// itemsIn gives the items that one text of a set stands for, each under its key.
type itemsIn func(text string, adds bool) (map[core.Key]string, *fault)

func (d *decoder) textSet(into *core.AttrWishes, read itemsIn) func(attribute) {
	anyText := func(value cty.Value) (string, *fault) {
		if text, isScalar := scalar(value); isScalar {
			return text, nil
		}
		return "", cannotBe(value).fix("Give a list of texts.")
	}
	return func(a attribute) {
		*into = core.AttrWishes{}
		d.setParts(a, func(part attribute, adds bool) {
			part.name = a.name + "." + part.name
			for _, text := range each(d, part, anyText) {
				items, f := read(text, adds)
				if f != nil {
					d.invalid(part.origin, faultf("an item of %s %s.", part.name, f.cause).fix("%s", f.remedy))
				}
				for key, item := range items {
					if earlier := (*into)[key]; earlier.Given && earlier.Value.IsAbsent() == adds {
						d.report(core.CodeConflict, part.origin, faultf("%s both adds and removes %s.", a.name, key).fix("Remove one."))
					}
					(*into)[key] = core.Want(map[bool]core.Value{true: core.Plain(item)}[adds], part.origin)
				}
			}
		})
	}
}

func labelItems(text string, _ bool) (map[core.Key]string, *fault) {
	if text == "" || strings.ContainsAny(text, ",\n") {
		return nil, faultf("is empty, or holds a comma or a line end").fix(`Give each label as a text of its own, as in ["exam", "gpu"].`)
	}
	return map[core.Key]string{core.LabelKey(text): text}, nil
}

var fingerprint = regexp.MustCompile(`(?i)(?:^|\s)(?:sha256:([a-z0-9+/]{43})=?|(?:md5:)?((?:[0-9a-f]{2}:){15}[0-9a-f]{2}))(?:\s|$)`)

// sshKeyItems quotes nothing: the text may be a private key, given by mistake.
func sshKeyItems(text string, adds bool) (map[core.Key]string, *fault) {
	if strings.Contains(text, "PRIVATE KEY") {
		return nil, faultf("is a private key").fix("Give the public one, whose file ends in .pub.")
	}
	items := map[core.Key]string{}
	for _, line := range core.SplitSSHKeys(text) {
		key, isKey := core.ParseSSHKey(line)
		switch printed := fingerprint.FindStringSubmatch(line); {
		case line == "" || strings.HasPrefix(line, "#"):
		case isKey:
			items[key.SHA256] = line
		case core.LooksLikeSSHKey(line):
			return nil, faultf("is an SSH key that is cut short or damaged").fix("Copy the whole line of its .pub file, without line ends within it.")
		case printed == nil || adds:
			return nil, faultf("is not an OpenSSH public key").fix(`Give the line of a .pub file, which starts like "ssh-ed25519 AAAA". To remove one, its fingerprint will do: "SHA256:...".`)
		case printed[1] != "":
			items[core.Key("SHA256:"+printed[1])] = line
		default:
			items[core.Key("MD5:"+strings.ToLower(printed[2]))] = line
		}
	}
	if len(items) == 0 {
		return nil, faultf("holds no key").fix("Give the line of a .pub file.")
	}
	return items, nil
}
