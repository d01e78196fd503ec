package one

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"oneplan/core"
)

// AddZones takes in endpoints of other zones, each written NAME=URL. A later one for a name replaces the earlier.
func (s *Settings) AddZones(pairs ...string) error {
	for _, pair := range pairs {
		name, endpoint, _ := strings.Cut(pair, "=")
		// The pair is not shown: its address may hold credentials.
		if _, err := shownEndpoint(strings.TrimSpace(endpoint)); err != nil || strings.TrimSpace(name) == "" {
			return errors.New("a zone's endpoint is written NAME=URL, as in south=https://south.example.org:2633/RPC2")
		}
		if s.Zones == nil {
			s.Zones = map[string]string{}
		}
		s.Zones[strings.TrimSpace(name)] = strings.TrimSpace(endpoint)
	}
	return nil
}

// zonePairs splits a list of NAME=URL at commas, semicolons and blanks after a URL. A name may hold blanks.
func zonePairs(list string) (pairs []string) {
	isSeparator := func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }
	for list = strings.TrimFunc(list, isSeparator); list != ""; list = strings.TrimLeftFunc(list, isSeparator) {
		name, rest, _ := strings.Cut(list, "=")
		rest = strings.TrimSpace(rest) + ","
		end := strings.IndexFunc(rest, isSeparator)
		pairs = append(pairs, name+"="+rest[:end])
		list = rest[end:]
	}
	return pairs
}

// listZones also gives the master zone's endpoint, as a name for the federation. The server's endpoints are never
// called: credentials go only where the operator has said.
func (c *Client) listZones(ctx context.Context, own core.ID) (zones []core.Zone, master string, err error) {
	err = c.each(ctx, func(n *node) {
		zones = append(zones, core.Zone{Named: n.named()})
		if n.id("ID") == 0 {
			master, _ = shownEndpoint(n.text("TEMPLATE", "ENDPOINT"))
		}
	}, "one.zonepool.info")
	if !slices.ContainsFunc(zones, func(zone core.Zone) bool { return zone.ID == own }) {
		zones = append(zones, core.Zone{Named: core.Named{ID: own, Name: own.String()}})
	}
	homeZone := own
	if c.home != nil {
		home, noHome := c.home.Site(ctx)
		homeZone = home.Zone
		err = cmp.Or(err, noHome)
	}
	for i, zone := range zones {
		zones[i].Reachable = zone.ID == homeZone || cmp.Or(c.home, c).peers[zone.Name] != nil
	}
	slices.SortFunc(zones, func(a, b core.Zone) int { return cmp.Compare(a.ID, b.ID) })
	return zones, master, err
}

// InZone gives the same user's client for a zone, once the endpoint that is given for it has proved to be that zone's.
func (c *Client) InZone(ctx context.Context, id core.ID) (*Client, error) {
	home := cmp.Or(c.home, c)
	site, err := home.Site(ctx)
	if err != nil || id == site.Zone {
		return home, err
	}
	name := site.ZoneName(id)
	peer := home.peers[name]
	if peer == nil {
		return nil, fmt.Errorf("no endpoint is given for zone %s; pass --zone-endpoint %[1]s=URL", name)
	}
	switch theirs, err := peer.Site(ctx); {
	case errors.Is(err, core.ErrUnavailable):
		return nil, fmt.Errorf("zone %s: %w", name, err)
	case err != nil:
		// As text: a refusal there says nothing of the session, or of an object, here.
		return nil, errors.New("zone " + name + ": " + err.Error())
	case theirs.Zone != id:
		return nil, fmt.Errorf("zone %s has id %d, and %s reports id %d", name, id, peer.shown, theirs.Zone)
	case theirs.ZoneName(id) != name || theirs.ZoneName(site.Zone) != site.ZoneName(site.Zone):
		return nil, fmt.Errorf("zone %s: %s is of another cloud", name, peer.shown)
	}
	return peer, nil
}

// observeZone records a zone that cannot be read as such.
func (o *observation) observeZone(ctx context.Context, id core.ID, needs core.Needs) error {
	there, err := o.zoneOf(ctx, core.Ref{Zone: id})
	o.mu.Lock()
	if err == nil && o.into.Zones[id] == nil {
		o.into.Zones[id] = core.NewSnapshot(*there.site)
	}
	snapshot := o.into.Zones[id]
	o.mu.Unlock()
	if err == nil {
		err = there.Observe(ctx, needs, snapshot)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.into.Unreachable[id] = err
	return ctx.Err()
}

// zoneOf gives the client and the site for an object.
func (c *Client) zoneOf(ctx context.Context, object core.Ref) (zone, error) {
	there, err := c.InZone(ctx, object.Zone)
	if err != nil {
		return zone{}, err
	}
	site, err := there.Site(ctx)
	return zone{there, &site}, err
}
