package spec

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
)

func (d *decoder) vms(block *hclsyntax.Block) {
	fleet, faults := core.FleetIntent{}, 0
	s := d.vmSchema(&fleet.VMIntent)
	selector := func(into **core.Selector) func(attribute) {
		return func(a attribute) {
			before := len(d.findings)
			*into = d.selector(a)
			faults += len(d.findings) - before
		}
	}
	maps.Copy(s.attributes, map[string]func(attribute){
		"match": selector(&fleet.Match), "except": selector(&fleet.Except),
		"after": func(a attribute) {
			for _, other := range each(d, a, name) {
				fleet.After = append(fleet.After, core.NameOrID{Name: other, Origin: a.origin})
			}
		},
	})
	s.blocks["rollout"] = func(inner *hclsyntax.Block) {
		if fleet.Rollout.Given {
			d.invalid(d.at(inner.TypeRange), faultf("the vms block has a rollout at line %d already.", fleet.Rollout.Origin.Line).fix("Remove one."))
		}
		fleet.Rollout = d.rollout(inner)
	}
	named := d.object(block, &fleet.Existence, s)
	switch {
	case fleet.Match == nil:
		d.invalid(fleet.Origin, faultf("a vms block must say which VMs it means.").fix(`Add match = { name = "web-*" }, for one.`))
	case fleet.Delete.Value && len(fleet.Match.IDs) == 0:
		d.invalid(fleet.Delete.Origin, faultf(deletedByID).fix("Write match = { id = [...] }."))
	case len(d.intents.Fleets) >= maxFleets:
		d.invalid(fleet.Origin, faultf("the specs have more than %d vms blocks.", maxFleets).fix("Split them into several plans."))
	case named && faults == 0:
		settleState(&fleet.VMIntent)
		d.intents.Fleets = append(d.intents.Fleets, fleet)
	}
}

// each reads one value, or a list of them.
func each[T comparable](d *decoder, a attribute, parse parser[T]) (all []T) {
	value, ok := d.public(a)
	if !ok {
		return nil
	}
	items := []cty.Value{value}
	if kind := value.Type(); !value.IsNull() && (kind.IsTupleType() || kind.IsListType() || kind.IsSetType()) {
		items = value.AsValueSlice()
	}
	for _, item := range items {
		if parsed, f := parse(item); f != nil {
			d.invalid(a.origin, faultf("%s %s.", a.name, f.cause).fix("%s", f.remedy))
		} else {
			all = append(all, parsed)
		}
	}
	return all
}

var selectableStates = slices.Concat(core.DesiredStates, []core.VMState{core.Pending, core.Failed, core.Unknown})

// selector refuses whatever is empty: it would select everything.
func (d *decoder) selector(a attribute) *core.Selector {
	s, faults := &core.Selector{Origin: a.origin, Tags: map[core.Key][]string{}}, len(d.findings)
	texts := map[string]*[]string{"name": &s.Names, "label": &s.Labels, "owner": &s.Owners, "group": &s.Groups, "host": &s.Hosts, "cluster": &s.Clusters}
	known := append(slices.Sorted(maps.Keys(texts)), "id", "state", "tags")
	entries, seen := d.entries(a, `name = "web-*"`), map[string]bool{}
	requireSome := func(of attribute, count int) {
		if count == 0 && len(d.findings) == faults {
			d.invalid(of.origin, faultf("%s cannot be empty.", of.name).fix(`Say which VMs; for all of them, write name = "*".`))
		}
	}
	for _, entry := range entries {
		key, count := entry.name, 0
		switch entry.name = a.name + "." + key; {
		case seen[key]:
			d.invalid(entry.origin, faultf("%s is given twice.", entry.name).fix("For any of several, give a list."))
		case texts[key] != nil:
			*texts[key] = each(d, entry, name)
			count = len(*texts[key])
		case key == "id":
			s.IDs = each(d, entry, objectID)
			count = len(s.IDs)
		case key == "state":
			s.States = each(d, entry, oneOf(selectableStates...))
			count = len(s.States)
		case key == "tags":
			for _, tag := range d.entries(entry, `TEAM = "blue"`) {
				upper := core.Key(strings.ToUpper(tag.name))
				if tag.name = entry.name + "." + tag.name; s.Tags[upper] != nil {
					d.invalid(tag.origin, faultf("%s is given twice.", tag.name).fix("For any of several, give a list."))
				}
				s.Tags[upper] = d.tagValues(tag)
				requireSome(tag, len(s.Tags[upper]))
			}
			count = len(s.Tags)
		default:
			d.invalid(entry.origin, faultf("there is no %q in %s.", key, a.name).fix("%s", core.DidYouMean(key, known, "It can hold "+core.List(known, "and")+".")))
		}
		seen[key] = true
		requireSome(entry, count)
	}
	requireSome(a, len(entries))
	return s
}

// tagValues keeps the digits of a number, as tags does.
func (d *decoder) tagValues(a attribute) (values []string) {
	items := []hclsyntax.Expression{a.expr}
	if list, isList := a.expr.(*hclsyntax.TupleConsExpr); isList {
		items = list.Exprs
	}
	for _, item := range items {
		if value, ok := d.text(attribute{a.name, item, a.origin}); ok && (value.IsAbsent() || value.IsSecret()) {
			d.invalid(a.origin, faultf("%s cannot be null or a secret.", a.name).fix("Give the tag's value."))
		} else if ok {
			values = append(values, value.Reveal())
		}
	}
	return values
}

func (d *decoder) rollout(block *hclsyntax.Block) core.Wish[core.Rollout] {
	var canary, batch, failures core.Wish[int]
	var pause core.Wish[time.Duration]
	from := func(lowest int) parser[int] {
		return func(value cty.Value) (int, *fault) { return wholeNumber(value, lowest) }
	}
	d.noLabel(block)
	d.walk(block.Body, schema{name: "a rollout block", attributes: map[string]func(attribute){
		string(KeyCanary): wish(d, &canary, from(0)), string(KeyBatch): wish(d, &batch, from(1)), string(KeyMaxFailures): wish(d, &failures, from(0)),
		string(KeyPause): wish(d, &pause, durationOrZero),
	}})
	return core.Want(core.Rollout{Canary: canary.Value, Batch: batch.Value, Pause: core.Duration(pause.Value), MaxFailures: failures.Value}, d.at(block.TypeRange))
}
