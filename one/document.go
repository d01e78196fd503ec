package one

import (
	"bytes"
	"errors"
	"html"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
	"unique"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
)

// node is an element of a reply. Its bytes point into the reply; what is kept must be copied.
// A nil node is an absent element, and every method accepts one.
type node struct {
	name, content []byte
	first, next   *node
}

var errMalformed = errors.New("malformed XML")

// walk visits each element at that depth below the root, reusing its nodes for the next one.
func walk(document []byte, depth int, visit func(*node)) error {
	type open struct{ element, lastChild *node }
	var (
		lexer  = xml.NewLexer(parse.NewInputBytes(document))
		stack  []open
		nodes  = make([]node, 0, 512)
		closed bool
	)
	for {
		switch token, _ := lexer.Next(); token {
		case xml.ErrorToken:
			if !closed || len(stack) > 0 || !errors.Is(lexer.Err(), io.EOF) {
				return errMalformed
			}
			return nil
		case xml.StartTagToken:
			if len(stack) <= depth {
				nodes = nodes[:0]
			}
			if len(nodes) == cap(nodes) {
				nodes = make([]node, 0, 2*cap(nodes))
			}
			nodes = append(nodes, node{name: lexer.Text()})
			element := &nodes[len(nodes)-1]
			if len(stack) > depth {
				parent := &stack[len(stack)-1]
				if parent.lastChild == nil {
					parent.element.first = element
				} else {
					parent.lastChild.next = element
				}
				parent.lastChild = element
			}
			stack = append(stack, open{element: element})
		case xml.TextToken, xml.CDATAToken:
			if len(stack) > depth {
				stack[len(stack)-1].element.addText(lexer.Text(), token == xml.TextToken)
			}
		case xml.EndTagToken, xml.StartTagCloseVoidToken:
			if len(stack) == 0 {
				return errMalformed
			}
			if len(stack) == depth+1 {
				visit(stack[depth].element)
			}
			stack = stack[:len(stack)-1]
			closed = true
		default:
		}
	}
}

func (n *node) addText(text []byte, escaped bool) {
	if escaped && bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	if n.content != nil {
		text = append(bytes.Clone(n.content), text...)
	}
	n.content = text
}

func (n *node) is(name string) bool { return n != nil && string(n.name) == name }

// key gives the name. All objects have much the same keys, so they share one copy of each.
func (n *node) key() string { return unique.Make(string(n.name)).Value() }

// children gives the children of that name or, for "", all of them.
func (n *node) children(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if n == nil {
			return
		}
		for child := n.first; child != nil; child = child.next {
			if (name == "" || child.is(name)) && !yield(child) {
				return
			}
		}
	}
}

// at follows a path of names, taking the first child of each.
func (n *node) at(path ...string) *node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		for n = n.first; n != nil && !n.is(name); {
			n = n.next
		}
	}
	return n
}

func (n *node) text(path ...string) string {
	if found := n.at(path...); found != nil {
		return string(found.content)
	}
	return ""
}

func (n *node) number(path ...string) float64 { return core.ParseNumber(n.text(path...)) }

func (n *node) time(path ...string) time.Time { return time.Unix(int64(n.number(path...)), 0).UTC() }

func (n *node) yes(path ...string) bool { return strings.EqualFold(n.text(path...), "yes") }

func (n *node) id(path ...string) core.ID {
	if id, err := strconv.Atoi(n.text(path...)); err == nil {
		return core.ID(id)
	}
	return core.NoID
}

func (n *node) ids(path ...string) []core.ID {
	var ids []core.ID
	for child := range n.at(path...).children("ID") {
		ids = append(ids, child.id())
	}
	return ids
}

func (n *node) texts(name string) []string {
	var texts []string
	for child := range n.children(name) {
		texts = append(texts, child.text())
	}
	return texts
}

func (n *node) named() core.Named { return core.Named{ID: n.id("ID"), Name: n.text("NAME")} }

func (n *node) owner() core.Named { return core.Named{ID: n.id("UID"), Name: n.text("UNAME")} }

func (n *node) ownership() model.Ownership {
	var permissions []byte
	bits := n.at("PERMISSIONS")
	for _, who := range []string{"OWNER_", "GROUP_", "OTHER_"} {
		permissions = append(permissions, '0'+byte(4*bits.number(who+"U")+2*bits.number(who+"M")+bits.number(who+"A")))
	}
	return model.Ownership{
		Owner:       n.owner(),
		Group:       core.Named{ID: n.id("GID"), Name: n.text("GNAME")},
		Permissions: string(permissions),
	}
}

func (n *node) attrs() value.Attrs { return n.settings().Tags }

// settings reads a template. Among its tags, a repeated key gives its values on lines of their own, and a nested
// section only the names of its keys.
func (n *node) settings() model.Settings {
	count := 0
	for range n.children("") {
		count++
	}
	settings := model.Settings{Tags: make(value.Attrs, count)}
	for child := range n.children("") {
		name := child.key()
		text := child.text()
		shape := value.ShapeText
		if child.first != nil {
			var keys []string
			for key := range child.children("") {
				keys = append(keys, string(key.name))
			}
			text = strings.Join(keys, ", ")
			shape = value.ShapeSection
		}
		if earlier, isRepeated := settings.Tags[name]; isRepeated {
			text = earlier + "\n" + text
			shape = value.ShapeRepeated
		}
		settings.Tags[name] = text
		if shape == value.ShapeText {
			continue
		}
		if settings.Shapes == nil {
			settings.Shapes = map[core.Key]value.Shape{}
		}
		settings.Shapes[core.Key(name)] = shape
	}
	if settings.Shapes != nil {
		settings.Sections = n.sections(settings.Shapes)
	}
	return settings
}

// sections reads the children that have one of the names.
func (n *node) sections(names map[core.Key]value.Shape) model.Sections {
	sections := model.Sections{}
	for child := range n.children("") {
		name := child.key()
		switch _, isWanted := names[core.Key(name)]; {
		case isWanted && child.first == nil:
			sections[name] = append(sections[name], value.Attrs{"": child.text()})
		case isWanted:
			sections[name] = append(sections[name], child.attrs())
		}
	}
	return sections
}
