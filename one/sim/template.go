package sim

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// vector is a section of a template, such as one DISK.
type vector map[string]string

func (v vector) number(key string) float64 { return leadingNumber(v[key]) }
func (v vector) isYes(key string) bool     { return strings.EqualFold(v[key], "yes") }

// attribute is a single text or, if vector is not nil, a section.
type attribute struct {
	text   string
	vector vector
}

// template holds the attributes of each upper-case name in the order in which they came.
type template map[string][]attribute

func (t template) text(name string) string {
	for _, a := range t[name] {
		if a.vector == nil {
			return a.text
		}
	}
	return ""
}

func (t template) number(name string) float64 { return leadingNumber(t.text(name)) }

func (t template) vectors(name string) []vector {
	var found []vector
	for _, a := range t[name] {
		if a.vector != nil {
			found = append(found, a.vector)
		}
	}
	return found
}

// vector gives the first section of that name, or nil.
func (t template) vector(name string) vector {
	if all := t.vectors(name); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (t template) vectorWith(name, key, value string) vector {
	for _, v := range t.vectors(name) {
		if v[key] == value {
			return v
		}
	}
	return nil
}

func (t template) set(name, text string)           { t[name] = []attribute{{text: text}} }
func (t template) setVector(name string, v vector) { t[name] = []attribute{{vector: v}} }

func (t template) removeVectors(name string, goes func(vector) bool) {
	t[name] = slices.DeleteFunc(t[name], func(a attribute) bool { return goes(a.vector) })
	if len(t[name]) == 0 {
		delete(t, name)
	}
}

func (t template) clone() template {
	copied := make(template, len(t))
	for name, all := range t {
		for _, a := range all {
			copied[name] = append(copied[name], attribute{a.text, maps.Clone(a.vector)})
		}
	}
	return copied
}

// merged swaps whole attributes for those of other. An empty section deletes its name.
func (t template) merged(other template) template {
	result := t.clone()
	for name, all := range other.clone() {
		result[name] = slices.DeleteFunc(all, func(a attribute) bool { return a.vector != nil && len(a.vector) == 0 })
		if len(result[name]) == 0 {
			delete(result, name)
		}
	}
	return result
}

// storable reports whether the template can be written as well-formed XML. oned drops a write
// that cannot, and still reports success.
func (t template) storable() bool {
	for _, all := range t {
		for _, a := range all {
			for key, text := range a.vector {
				if strings.Contains(text, "]]>") || key[0] >= '0' && key[0] <= '9' {
					return false
				}
			}
			if strings.Contains(a.text, "]]>") {
				return false
			}
		}
	}
	return true
}

// updated applies the template and type parameters of any update call to t.
func (s *Server) updated(t template, c *call) (template, error) {
	if kind := c.int(2); kind != 0 && kind != 1 {
		return t, refuse(codeArgument, "Wrong update type")
	}
	sent, err := s.parse(c.text(1))
	switch {
	case err != nil || !sent.storable():
		return t, err
	case c.int(2) == 1:
		return t.merged(sent), nil
	}
	return template{}.merged(sent), nil
}

var numberPrefix = regexp.MustCompile(`^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// leadingNumber reads as much of a number as there is: "4G" is 4 and "abc" is 0.
func leadingNumber(text string) float64 {
	n, _ := strconv.ParseFloat(strings.TrimSpace(numberPrefix.FindString(text)), 64)
	return n
}

func whole(n float64) string { return strconv.FormatInt(int64(n), 10) }
