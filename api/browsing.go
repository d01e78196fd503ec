package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

// tablesOf refuses a kind that the catalog does not have.
func tablesOf(names ...core.Kind) (defs []*kind.Def, _ error) {
	for _, name := range core.Distinct(names) {
		if !slices.Contains(kinds.All.Names(), name) {
			return nil, app.InputError(fmt.Sprintf("there is no kind %.50q", name))
		}
		defs = append(defs, kinds.Of(name))
	}
	if len(defs) == 0 {
		return nil, app.InputError("no kind is named")
	}
	return defs, nil
}

// OfKind names a kind in an input. The parts that inputs embed are exported, because the description has no others.
type OfKind struct {
	Kind core.Kind `json:"kind"`
}

func (o OfKind) kind() core.Kind { return o.Kind }

// onKind gives the handler of an operation whose input names a kind.
func onKind[In interface{ kind() core.Kind }, Out any](
	serve func(context.Context, *call, *kind.Def, In) (Out, error),
) func(context.Context, *call, In) (Out, error) {
	return func(ctx context.Context, c *call, in In) (none Out, _ error) {
		defs, err := tablesOf(in.kind())
		if err != nil {
			return none, err
		}
		return serve(ctx, c, defs[0], in)
	}
}

type ofObject struct {
	OfKind
	ID core.ID `json:"id"`
}

func objectOf(ref core.Ref) ofObject { return ofObject{OfKind{ref.Kind}, ref.ID} }

// onObject reads the object as the caller first, so that nobody learns of one that they may not see.
func onObject[Out any](
	serve func(context.Context, *call, kind.Listed) (Out, error),
) func(context.Context, *call, ofObject) (Out, error) {
	return onKind(func(ctx context.Context, c *call, def *kind.Def, in ofObject) (none Out, _ error) {
		items, err := c.Look(ctx, def, []core.ID{in.ID})
		if err != nil || len(items) == 0 {
			return none, cmp.Or(err, core.ErrAbsent)
		}
		return serve(ctx, c, items[0])
	})
}

type listInput struct {
	Kinds []core.Kind `json:"kinds"`
}

var list = define(route{
	name:     "list",
	doc:      "Streams the objects of the kinds of one list, with their secrets masked.",
	isShared: true,
	streams:  true,
}, func(ctx context.Context, c *call, in listInput) (nothing, error) {
	// A short line is drawn while the next is on its way.
	const objectsPerLine = 100
	defs, err := tablesOf(in.Kinds...)
	if err != nil {
		return nothing{}, err
	}
	var first sync.Once
	return nothing{}, c.List(ctx, defs, func(page []kind.Listed) {
		for items := range slices.Chunk(page, objectsPerLine) {
			first.Do(func() { c.reply.add(line{Listing: &listing{Cloud: sendCloud(items[0].Cloud)}}) })
			c.reply.add(line{Listing: &listing{Items: sendItems(items)}})
		}
	})
})

// List implements app.Service.
func (c *Client) List(ctx context.Context, defs []*kind.Def, page func([]kind.Listed)) error {
	var in listInput
	for _, def := range defs {
		in.Kinds = append(in.Kinds, def.Kind)
	}
	snapshot := core.NewSnapshot(c.site)
	_, err := list.follow(ctx, c, in, func(next line) error {
		items, err := cmp.Or(next.Listing, &listing{}).receive(snapshot)
		if len(items) > 0 && err == nil {
			page(items)
		}
		return err
	})
	return err
}

// mostLooked is how many objects one call reads one by one.
const mostLooked = 200

// OfObjects names some objects in an input.
type OfObjects struct {
	OfKind
	IDs []core.ID `json:"ids"`
}

var look = define(route{name: "look", doc: "Reads up to 200 objects, each by itself, with their secrets masked."},
	onKind(func(ctx context.Context, c *call, def *kind.Def, in OfObjects) (listing, error) {
		if len(in.IDs) > mostLooked {
			return listing{}, app.InputError(fmt.Sprintf("one call reads up to %d objects", mostLooked))
		}
		items, err := c.Look(ctx, def, in.IDs)
		return sendListing(items), err
	}))

// Look implements app.Service.
func (c *Client) Look(ctx context.Context, def *kind.Def, ids []core.ID) ([]kind.Listed, error) {
	sent, err := look.call(ctx, c, OfObjects{OfKind{def.Kind}, ids})
	if err != nil {
		return nil, err
	}
	return sent.receive(core.NewSnapshot(c.site))
}

var whole = define(route{name: "whole", doc: "Reads one object with all that its page names."},
	onObject(func(ctx context.Context, c *call, item kind.Listed) (listing, error) {
		item, err := c.Whole(ctx, item)
		if err != nil {
			return listing{}, err
		}
		return sendListing([]kind.Listed{item}), nil
	}))

// Whole implements app.Service.
func (c *Client) Whole(ctx context.Context, item kind.Listed) (kind.Listed, error) {
	sent, err := whole.call(ctx, c, objectOf(item.Ref))
	if err != nil {
		return item, err
	}
	items, err := sent.receive(core.NewSnapshot(c.site))
	if err != nil || len(items) == 0 {
		return item, cmp.Or(err, core.ErrAbsent)
	}
	return items[0], nil
}

var referred = define(route{name: "referred", doc: "Reads the objects that a form for a kind can name."},
	onKind(func(ctx context.Context, c *call, def *kind.Def, _ OfKind) (listing, error) {
		snapshot, err := c.Referred(ctx, def)
		if err != nil {
			return listing{}, err
		}
		return listing{Cloud: sendCloud(snapshot)}, nil
	}))

// Referred implements app.Service.
func (c *Client) Referred(ctx context.Context, def *kind.Def) (*core.Snapshot, error) {
	sent, err := referred.call(ctx, c, OfKind{def.Kind})
	snapshot := core.NewSnapshot(c.site)
	if err == nil {
		_, err = sent.receive(snapshot)
	}
	return snapshot, err
}

type findInput struct {
	OfKind
	Names []string `json:"names"`
}

var find = define(route{name: "find", doc: "Gives the objects that names, patterns and ids stand for."},
	onKind(func(ctx context.Context, c *call, def *kind.Def, in findInput) ([]core.Ref, error) {
		return c.Find(ctx, def, in.Names)
	}))

// Find implements app.Service.
func (c *Client) Find(ctx context.Context, def *kind.Def, names []string) ([]core.Ref, error) {
	return find.call(ctx, c, findInput{OfKind{def.Kind}, names})
}

var usesOf = define(route{name: "uses", doc: "Lists the objects that refer to one."},
	onObject(func(ctx context.Context, c *call, item kind.Listed) ([]core.Use, error) {
		return c.UsesOf(ctx, item.Ref)
	}))

// UsesOf implements app.Service.
func (c *Client) UsesOf(ctx context.Context, object core.Ref) ([]core.Use, error) {
	return usesOf.call(ctx, c, objectOf(object))
}

var loadOf = define(route{name: "load", doc: "Gives what the monitoring has kept of a VM or a host."},
	onKind(func(ctx context.Context, c *call, def *kind.Def, in ofObject) (core.Load, error) {
		return c.LoadOf(ctx, c.site.RefTo(def.Kind, core.Named{ID: in.ID}))
	}))

// LoadOf implements app.Service.
func (c *Client) LoadOf(ctx context.Context, object core.Ref) (core.Load, error) {
	return loadOf.call(ctx, c, objectOf(object))
}

var timeline = define(route{name: "timeline", doc: "Tells what runs and others have lately done to an object."},
	onObject(func(ctx context.Context, c *call, item kind.Listed) (app.Timeline, error) {
		return c.Timeline(ctx, item)
	}))

// Timeline implements app.Service.
func (c *Client) Timeline(ctx context.Context, item kind.Listed) (app.Timeline, error) {
	return timeline.call(ctx, c, objectOf(item.Ref))
}

type problemsReply struct {
	Problems []core.Problem `json:"problems"`
	Census   app.Census     `json:"census"`
	// Unread says why the problems of some kind are missing.
	Unread *failure `json:"unread,omitzero"`
}

var problems = define(route{name: "problems", doc: "Lists what needs attention.", isShared: true},
	func(ctx context.Context, c *call, _ nothing) (reply problemsReply, err error) {
		reply.Problems, reply.Census, err = c.Problems(ctx)
		if err != nil && reply.Problems != nil {
			reply.Unread, _ = failureOf(err)
			return reply, nil
		}
		return reply, err
	})

// Problems implements app.Service.
func (c *Client) Problems(ctx context.Context) ([]core.Problem, app.Census, error) {
	reply, err := problems.call(ctx, c, nothing{})
	if reply.Unread != nil {
		err = reply.Unread.asError()
	}
	return reply.Problems, reply.Census, err
}

var changes = define(route{name: "changes", doc: "Compares the cloud with an observation.", isShared: true},
	func(ctx context.Context, c *call, filter app.ChangeFilter) (*app.Changes, error) {
		if _, err := tablesOf(filter.Kind); err != nil && filter.Kind != "" {
			return nil, err
		}
		return c.Changes(ctx, filter)
	})

// Changes implements app.Service.
func (c *Client) Changes(ctx context.Context, filter app.ChangeFilter) (*app.Changes, error) {
	return changes.call(ctx, c, filter)
}

type exportInput struct {
	Kinds []core.Kind `json:"kinds"`
	Names []string    `json:"names,omitzero"`
	// Form is 0, or 1 for an exact export, or 2 for a portable one.
	Form app.ExportForm `json:"form,omitzero"`
}

var export = define(route{name: "export", doc: "Writes objects as a spec."},
	func(ctx context.Context, c *call, in exportInput) (app.Export, error) {
		if _, err := tablesOf(in.Kinds...); err != nil || len(in.Kinds) > len(kinds.All) {
			return app.Export{}, cmp.Or[error](err, app.InputError("a kind is named twice"))
		}
		return c.Export(ctx, in.Kinds, in.Names, in.Form)
	})

// Export implements app.Service.
func (c *Client) Export(ctx context.Context, of []core.Kind, names []string, form app.ExportForm) (app.Export, error) {
	return export.call(ctx, c, exportInput{of, names, form})
}
