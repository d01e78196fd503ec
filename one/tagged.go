package one

import (
	"context"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
)

// tagged reads hosts, clusters, users or groups, whose calls differ only in name.
type tagged[T core.Object] struct {
	kind   core.Kind
	decode func(*node, model.Settings) T
}

func (k tagged[T]) decodeAs(site *core.Site, n *node, decrypted bool) T {
	settings := n.at("TEMPLATE").settings()
	for _, key := range site.Encrypted[k.kind] {
		if !decrypted && settings.Tags[key] != "" {
			settings.Tags[key] = ""
			settings.Sealed = append(settings.Sealed, core.Key(key))
		}
	}
	return k.decode(n, settings)
}

func (k tagged[T]) read(ctx context.Context, z zone, id core.ID) (T, error) {
	decrypt := z.site.Caller.IsAdmin()
	return object(ctx, z.Client, func(n *node) T { return k.decodeAs(z.site, n, decrypt) },
		"one."+string(k.kind)+".info", int(id), decrypt)
}

func (k tagged[T]) list(ctx context.Context, z zone) (all []T, err error) {
	element := strings.ToUpper(string(k.kind))
	err = z.each(ctx, func(n *node) {
		if n.is(element) {
			all = append(all, k.decodeAs(z.site, n, false))
		}
	}, "one."+string(k.kind)+"pool.info")
	return all, err
}

// calls gives those that read such a kind.
func (k tagged[T]) calls() calls {
	return calls{
		name: string(k.kind),
		read: func(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
			return k.read(ctx, z, id)
		},
		list: func(ctx context.Context, z zone) ([]core.Identified, error) { return identified(k.list(ctx, z)) },
	}
}
