package one

import (
	"bytes"
	"errors"
	"html"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"oneplan/core"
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
			stack, closed = stack[:len(stack)-1], true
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

func (n *node) number(path ...string) float64 { return numberIn(n.text(path...)) }

// numberIn gives 0 for a text that is no number, as the server does.
func numberIn(text string) float64 {
	number, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number
}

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

// attrs flattens a section. A repeated key gives its values on lines of their own, and a nested
// section only the names of its keys.
func (n *node) attrs() core.Attrs {
	attrs := core.Attrs{}
	for child := range n.children("") {
		text := child.text()
		if child.first != nil {
			var keys []string
			for key := range child.children("") {
				keys = append(keys, string(key.name))
			}
			text = core.SectionMark + strings.Join(keys, ", ")
		}
		if earlier, repeated := attrs[string(child.name)]; repeated {
			text = core.RepeatedMark + strings.TrimPrefix(earlier, core.RepeatedMark) + "\n" + text
		}
		attrs[string(child.name)] = text
	}
	return attrs
}
