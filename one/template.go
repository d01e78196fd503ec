package one

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
)

// The type parameter of update calls. Replace, the server's default, erases all that is not sent.
const (
	replaceTemplate = 0
	mergeTemplate   = 1
)

// template writes the XML form, the only one that keeps quotes, backslashes and empty values whole.
type template struct{ body strings.Builder }

func (t *template) String() string { return "<TEMPLATE>" + t.body.String() + "</TEMPLATE>" }

func (t *template) value(key, text string) {
	// The planner refuses "]]>", which cannot be stored. Split, it could at least end no element.
	t.body.WriteString("<" + key + "><![CDATA[" + strings.ReplaceAll(text, "]]>", "]]]]><![CDATA[>") + "]]></" + key +
		">")
}

func (t *template) section(name string, attrs core.Attrs) {
	t.body.WriteString("<" + name + ">")
	for _, key := range slices.Sorted(maps.Keys(attrs)) {
		t.value(key, attrs[key])
	}
	t.body.WriteString("</" + name + ">")
}

// remove deletes a key in a merge, by sending an empty section in its place.
func (t *template) remove(key string) { t.body.WriteString("<" + key + "><X/></" + key + ">") }

var driverKeys = map[core.Key]string{model.KeyIMDriver: "IM_MAD", model.KeyVMDriver: "VM_MAD"}

// mergeOf gives the template that makes edits of top-level keys.
func mergeOf(edits []core.Edit) string {
	var t template
	t.merge(edits)
	return t.String()
}

func (t *template) merge(edits []core.Edit) {
	for _, edit := range edits {
		key := edit.Field.Key
		switch reservation := model.ReservationKeys[key]; {
		case reservation != "":
			// An empty reservation is inherited, and is how the server itself leaves one unset.
			t.value(reservation, edit.After.Reveal())
		case edit.After.IsAbsent():
			t.remove(key.ServerName())
		default:
			t.value(cmp.Or(driverKeys[key], key.ServerName()), edit.After.Reveal())
		}
	}
}
