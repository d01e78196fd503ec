package browse

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/preview"
)

// Cell is ready to be drawn, sorted and filtered, so that a keystroke need not do that work.
type Cell struct {
	Text string
	// Width is the text's on a terminal.
	Width int
	Tone  preview.Tone
	// HasBar marks an amount of a limit or a capacity.
	HasBar bool

	lower, order string
	rank         float64
}

// Share gives how full the cell's bar is, 1 being all.
func (c Cell) Share() float64 { return c.rank }

var digits = regexp.MustCompile(`\d+`)

// textCell sorts numbers within the text by their value, so that web-2 comes before web-10.
func textCell(text string, tone preview.Tone) Cell {
	text = preview.Safe(text)
	lower := strings.ToLower(text)
	order := digits.ReplaceAllStringFunc(lower, func(n string) string { return fmt.Sprintf("%012s", n) })
	return Cell{Text: text, Width: ansi.StringWidth(text), Tone: tone, lower: lower, order: order}
}

func plainCell(text string) Cell { return textCell(text, preview.Normal) }

func numberCell(text string, n float64) Cell {
	c := plainCell(text)
	c.rank = n
	return c
}

// nearlyFull is the share from which a limit or a host is worth a look.
const nearlyFull = 0.8

func barCell(label string, share float64) Cell {
	c := numberCell(label, share)
	if c.HasBar = true; share >= 1 {
		c.Tone = preview.Bad
	} else if share >= nearlyFull {
		c.Tone = preview.Careful
	}
	return c
}

// Row is one object or one run.
type Row struct {
	// Key tells it from the others of its view, and is fit for a URL.
	Key   string
	Cells []Cell
	Ref   core.Ref
	// Object may hold secrets. Cloud holds what was read with it.
	Object core.Object
	Cloud  *core.Snapshot
	Run    *core.Run

	// more holds the values of terms beyond the columns, in lower case.
	more     map[string][]string
	haystack string
}

// KeyOf gives the key of an object's row.
func KeyOf(ref core.Ref) string {
	switch _, isOwner := core.DefaultsOf[ref.Kind]; {
	case ref.Kind.IsDefaultQuotas():
		return strings.TrimSuffix(string(ref.Kind), "_quotas")
	case isOwner:
		return strings.TrimSuffix(string(ref.Kind), "quotas") + ref.ID.String()
	}
	return ref.ID.String()
}

// ViewOf gives the view that lists the objects of a kind, or nil.
func ViewOf(kind core.Kind) *View {
	if view := (map[core.Kind]*View{core.KindVM: VMs, core.KindHost: Hosts, core.KindDrain: Hosts, core.KindCluster: Clusters})[kind]; view != nil {
		return view
	}
	if core.AccountKinds[kind] != "" || kind.IsDefaultQuotas() {
		return Quotas
	}
	return nil
}

func objectRow(cloud *core.Snapshot, kind core.Kind, object core.Object, cells ...Cell) *Row {
	ref := core.Ref{Zone: cloud.Site.Zone, Kind: kind, ID: object.Identity().ID, Name: object.Identity().Name}
	r := newRow(KeyOf(ref), cells)
	r.Ref, r.Object, r.Cloud = ref, object, cloud
	return r
}

func newRow(key string, cells []Cell) *Row {
	r := &Row{Key: key, Cells: cells, more: map[string][]string{}}
	for _, c := range cells {
		r.haystack += c.lower + "\n"
	}
	return r
}

// addTags makes the tags that are no secret findable as tag:KEY and tag:KEY=value.
func (r *Row) addTags(tags core.Attrs) {
	masker := r.Cloud.Masker(r.Ref, r.Object)
	for key, text := range tags {
		r.more["tag"] = append(r.more["tag"], strings.ToLower(key))
		if field := (core.Field{Section: core.SectionTags, Key: core.Key(key)}); !masker.Stored(field).IsSecret() {
			r.more["tag"] = append(r.more["tag"], strings.ToLower(key+"="+text))
		}
	}
}

// Strip leaves only what a list needs, and so no secret. It gives a generous count of the bytes that remain.
func (r *Row) Strip() (size int) {
	const perRow, perCell, perValue = 800, 128, 48
	r.Object, r.Cloud = nil, nil
	size = perRow + len(r.haystack) + len(r.Ref.Name)
	for _, c := range r.Cells {
		size += perCell + len(c.Text) + len(c.lower) + len(c.order)
	}
	for _, values := range r.more {
		for _, value := range values {
			size += perValue + len(value)
		}
	}
	return size
}

// SubjectOf names one row, or counts several.
func SubjectOf(rows []*Row) string {
	if rows[0].Ref.Kind == core.KindRollout {
		return "the plan"
	}
	if len(rows) == 1 {
		return preview.Safe(rows[0].Ref.String())
	}
	noun := map[*View]string{VMs: "VM", Hosts: "host", Clusters: "cluster", Quotas: "quota"}[ViewOf(rows[0].Ref.Kind)]
	return core.Count(len(rows), noun)
}
