package one

import (
	"context"
	"strings"

	"oneplan/core"
)

// settingsKind reads hosts, clusters, users or groups, whose calls differ only in name.
type settingsKind[T core.Object] struct {
	kind   core.Kind
	decode func(*node, core.Settings) T
}

func (k settingsKind[T]) decodeAs(site *core.Site, n *node, decrypted bool) T {
	settings := core.Settings{Tags: n.at("TEMPLATE").attrs()}
	for _, key := range site.Encrypted[k.kind] {
		if !decrypted && settings.Tags[key] != "" {
			settings.Tags[key] = ""
			settings.Sealed = append(settings.Sealed, core.Key(key))
		}
	}
	return k.decode(n, settings)
}

func (k settingsKind[T]) read(ctx context.Context, c *Client, site *core.Site, id core.ID) (T, error) {
	decrypt := site.Caller.IsAdmin()
	return object(ctx, c, func(n *node) T { return k.decodeAs(site, n, decrypt) }, "one."+string(k.kind)+".info", int(id), decrypt)
}

func (k settingsKind[T]) list(ctx context.Context, c *Client, site *core.Site) (all []T, err error) {
	element := strings.ToUpper(string(k.kind))
	err = c.each(ctx, func(n *node) {
		if n.is(element) {
			all = append(all, k.decodeAs(site, n, false))
		}
	}, "one."+string(k.kind)+"pool.info")
	return all, err
}
