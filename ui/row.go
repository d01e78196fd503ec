package ui

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/preview"
)

// column is one column of a list. Its heading, in lower case, is also a filter term.
type column struct {
	heading string
	// expendable says which columns go first on a narrow screen: the highest. 0 always stays.
	expendable int
	// field, if set, is the one whose staged value shows here.
	field core.Field
}

// cell is ready to be drawn, sorted and filtered: that work is done off the event loop.
type cell struct {
	text  string
	width int
	tone  preview.Tone
	// brief stands before a staged value; lower is what filters see.
	brief, lower string
	rank         float64
	order        string
}

var digits = regexp.MustCompile(`\d+`)

// textCell sorts numbers within the text by their value, so that web-2 comes before web-10.
func textCell(text string, tone preview.Tone) cell {
	text = preview.Safe(text)
	lower := strings.ToLower(text)
	order := digits.ReplaceAllStringFunc(lower, func(n string) string { return fmt.Sprintf("%012s", n) })
	return cell{text: text, width: ansi.StringWidth(text), tone: tone, brief: text, lower: lower, order: order}
}

func plainCell(text string) cell { return textCell(text, preview.Normal) }

func numberCell(text string, n float64) cell {
	c := plainCell(text)
	c.rank = n
	return c
}

func barCell(label string, share float64) cell {
	const barWidth = 5
	c := textCell(bar(share, barWidth)+" "+label, toneOfShare(share))
	c.brief, c.rank = preview.Safe(label), share
	return c
}

// row is one object or one run.
type row struct {
	key   string
	cells []cell
	// more holds the values of the terms that are no column, in lower case.
	more     map[string][]string
	haystack string

	ref    core.Ref
	object core.Object
	// cloud holds what was read with the object.
	cloud *core.Snapshot
	run   *core.Run
}

func objectRow(cloud *core.Snapshot, kind core.Kind, object core.Object, cells ...cell) *row {
	ref := core.Ref{Zone: cloud.Site.Zone, Kind: kind, ID: object.Identity().ID, Name: object.Identity().Name}
	r := newRow(fmt.Sprint(kind, "/", ref.ID), cells)
	r.ref, r.object, r.cloud = ref, object, cloud
	return r
}

func newRow(key string, cells []cell) *row {
	r := &row{key: key, cells: cells, more: map[string][]string{}}
	for _, c := range cells {
		r.haystack += c.lower + "\n"
	}
	return r
}

// addTags makes the tags that are no secret findable as tag:KEY and tag:KEY=value.
func (r *row) addTags(tags core.Attrs) {
	for key, text := range tags {
		r.more["tag"] = append(r.more["tag"], strings.ToLower(key))
		if field := (core.Field{Section: core.SectionTags, Key: core.Key(key)}); !r.cloud.Shown(r.ref, field, core.Plain(text)).IsSecret() {
			r.more["tag"] = append(r.more["tag"], strings.ToLower(key+"="+text))
		}
	}
}
