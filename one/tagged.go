package one

import (
	"context"

	"oneplan/core"
	"oneplan/core/model"
)

// tagged reads the objects of a kind that has a template of tags. Their calls differ only in name.
type tagged[T core.Object] struct {
	kind core.Kind
	// name stands in the names of the server's methods, and element is an object's in a pool.
	name, element string
	decode        func(*node, model.Settings) T
}

func (k tagged[T]) decodeAs(site *core.Site, n *node, decrypted bool) T {
	settings := n.settingsOf(k.kind)
	for _, key := range site.Encrypted[k.kind] {
		if !decrypted && settings.Tags[key] != "" {
			settings.Tags[key] = ""
			settings.Sealed = append(settings.Sealed, core.Key(key))
		}
	}
	if !decrypted {
		for _, field := range settings.Sections.Seal(site.Encrypted[k.kind]) {
			settings.Sealed = append(settings.Sealed, field.Key)
		}
	}
	decoded := k.decode(n, settings)
	if network, isNetwork := any(decoded).(*model.Network); isNetwork {
		for i := range network.Ranges {
			network.Ranges[i].NoteGivenMAC(site.MACPrefix)
		}
	}
	return decoded
}

// settingsOf reads the template of an object.
func (n *node) settingsOf(kind core.Kind) model.Settings {
	settings := n.at("TEMPLATE").settings()
	settings.Kind = kind
	return settings
}

func (k tagged[T]) read(ctx context.Context, z zone, id core.ID) (T, error) {
	decrypt := z.site.Caller.IsAdmin()
	return object(ctx, z.Client, func(n *node) T { return k.decodeAs(z.site, n, decrypt) },
		"one."+k.name+".info", int(id), decrypt)
}

func (k tagged[T]) list(ctx context.Context, z zone) (all []T, err error) {
	// The pools of what each user can have take a filter and a range.
	var args []any
	if k.kind.NamesRepeat() {
		args = []any{allVisible, noBound, noBound}
	}
	err = z.each(ctx, func(n *node) {
		if n.is(k.element) {
			all = append(all, k.decodeAs(z.site, n, false))
		}
	}, "one."+k.name+"pool.info", args...)
	return all, err
}

// calls gives those that read such a kind.
func (k tagged[T]) calls() calls {
	return calls{
		name: k.name,
		read: func(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
			return k.read(ctx, z, id)
		},
		list: func(ctx context.Context, z zone) ([]core.Identified, error) { return identified(k.list(ctx, z)) },
	}
}

func (n *node) lock() model.Lock {
	return model.Lock{Level: lockLevels[n.text("LOCK", "LOCKED")], Owner: n.id("LOCK", "OWNER")}
}

func (n *node) resource(settings model.Settings) model.Resource {
	return model.Resource{Named: n.named(), Ownership: n.ownership(), Settings: settings, Lock: n.lock()}
}

// wordFor gives the word at a number's place, or the number itself if a newer server has more words.
func wordFor[T ~string](words []T, number core.ID) T {
	if number < 0 || int(number) >= len(words) {
		return T(number.String())
	}
	return words[number]
}
