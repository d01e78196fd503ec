package sim

import (
	"encoding/xml"
	"errors"
	"regexp"
	"strings"
)

var errParse = errors.New("Parse error: syntax error")

// parse reads a template in either of its forms.
func (s *Server) parse(source string) (template, error) {
	read := parseText
	if strings.HasPrefix(source, "<") {
		read = parseXML
	}
	parsed, err := read(source)
	if err != nil || !s.seven {
		return parsed, err
	}
	for _, all := range parsed {
		for i, a := range all {
			all[i].text = strings.Trim(a.text, " \t\r\n")
			for key, text := range a.vector {
				a.vector[key] = strings.Trim(text, " \t\r\n")
			}
		}
	}
	return parsed, nil
}

func (t template) add(name string, a attribute) {
	name = strings.ToUpper(name)
	if name[0] >= '0' && name[0] <= '9' || strings.HasPrefix(name, "XML") {
		name = "ONE_" + name
	}
	t[name] = append(t[name], a)
}

type xmlElement struct {
	XMLName  xml.Name
	Text     string       `xml:",chardata"`
	Raw      string       `xml:",innerxml"`
	Children []xmlElement `xml:",any"`
}

// parseXML drops empty elements, keeps empty CDATA, and leaves the case of sub-keys alone.
func parseXML(source string) (template, error) {
	var root xmlElement
	if xml.Unmarshal([]byte(source), &root) != nil {
		return nil, errors.New("Parse error: XML Template malformed.")
	}
	parsed := template{}
	for _, element := range root.Children {
		if element.Raw == "" {
			continue
		}
		a := attribute{text: element.Text}
		if len(element.Children) > 0 {
			a = attribute{vector: vector{}}
		}
		for _, child := range element.Children {
			if child.Raw != "" {
				a.vector[child.XMLName.Local] = child.Text
			}
		}
		parsed.add(element.XMLName.Local, a)
	}
	return parsed, nil
}

var (
	textBlank = regexp.MustCompile(`^(?:\s|#.*)*`)
	textKey   = regexp.MustCompile(`^(\w+)[ \t]*=[ \t]*`)
	textValue = regexp.MustCompile(`^(?:"((?:\\"|[^"])*)"|([^\s=#,\[\]"]*))`)
)

type textScanner struct{ rest string }

// take consumes what the pattern matches and gives the text of its groups.
func (t *textScanner) take(pattern *regexp.Regexp) (string, bool) {
	match := pattern.FindStringSubmatch(t.rest)
	if match == nil {
		return "", false
	}
	t.rest = t.rest[len(match[0]):]
	return strings.Join(match[1:], ""), true
}

func (t *textScanner) skip(mark string) (found bool) {
	t.take(textBlank)
	t.rest, found = strings.CutPrefix(t.rest, mark)
	return found
}

func (t *textScanner) value() (string, error) {
	text, _ := t.take(textValue)
	if firstLine, _, _ := strings.Cut(text, "\n"); strings.Contains(firstLine, "]]>") {
		return "", errParse
	}
	return strings.ReplaceAll(text, `\"`, `"`), nil
}

func (t *textScanner) vector() (vector, error) {
	section := vector{}
	for first := true; !t.skip("]"); first = false {
		if !first && !t.skip(",") {
			return nil, errParse
		}
		t.take(textBlank)
		key, ok := t.take(textKey)
		text, err := t.value()
		if !ok || err != nil {
			return nil, errParse
		}
		if _, repeated := section[strings.ToUpper(key)]; !repeated {
			section[strings.ToUpper(key)] = text
		}
	}
	return section, nil
}

func parseText(source string) (template, error) {
	parsed := template{}
	scanner := textScanner{source}
	for scanner.take(textBlank); scanner.rest != ""; scanner.take(textBlank) {
		name, ok := scanner.take(textKey)
		if !ok {
			return nil, errParse
		}
		var a attribute
		var err error
		if strings.HasPrefix(scanner.rest, "[") && scanner.skip("[") {
			a.vector, err = scanner.vector()
		} else {
			a.text, err = scanner.value()
		}
		if err != nil {
			return nil, err
		}
		parsed.add(name, a)
	}
	return parsed, nil
}
