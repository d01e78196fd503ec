package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// document writes a reply's XML as oned does: names and numbers bare, template values in CDATA.
type document struct {
	strings.Builder
	// isPool says that it lists objects, each without some of its details.
	isPool bool
}

func render(name string, body func(*document)) string {
	var d document
	d.element(name, func() { body(&d) })
	return d.String()
}

func (d *document) element(name string, body func()) {
	d.WriteString("<" + name + ">")
	body()
	d.WriteString("</" + name + ">")
}

// fields writes pairs of name and value.
func (d *document) fields(pairs ...any) {
	for i := 0; i < len(pairs); i += 2 {
		fmt.Fprintf(d, "<%s>%v</%[1]s>", pairs[i], pairs[i+1])
	}
}

func (d *document) cdata(name, text string) {
	d.WriteString("<" + name + "><![CDATA[" + text + "]]></" + name + ">")
}

func (d *document) ids(name string, ids set) {
	d.element(name, func() {
		for _, id := range ids.sorted() {
			d.fields("ID", id)
		}
	})
}

// spread writes how far an object's values have come on their way to its VMs. It changes the set of all.
func (d *document) spread(all, updating, failed set) {
	maps.DeleteFunc(all, func(id int, _ bool) bool { return updating[id] || failed[id] })
	d.ids("UPDATED_VMS", all)
	d.ids("OUTDATED_VMS", nil)
	d.ids("UPDATING_VMS", updating)
	d.ids("ERROR_VMS", failed)
}

func (d *document) vector(name string, v vector) {
	d.element(name, func() {
		for _, key := range slices.Sorted(maps.Keys(v)) {
			d.cdata(key, v[key])
		}
	})
}

func (d *document) template(name string, t template) {
	d.element(name, func() {
		for _, key := range slices.Sorted(maps.Keys(t)) {
			for _, a := range t[key] {
				if a.vector == nil {
					d.cdata(key, a.text)
				} else {
					d.vector(key, a.vector)
				}
			}
		}
	})
}

// set is a set of ids.
type set map[int]bool

func (s set) sorted() []int { return slices.Sorted(maps.Keys(s)) }

// String gives the ids between commas.
func (s set) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(s.sorted()), "[]"), " ", ",")
}

func (s set) put(id int, member bool) {
	if member {
		s[id] = true
	} else {
		delete(s, id)
	}
}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}
