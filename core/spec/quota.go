package spec

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
)

func (d *decoder) quotas(block *hclsyntax.Block) {
	quotas := core.QuotaIntent{Kind: core.Kind(block.Type), Origin: d.at(block.TypeRange)}
	var named bool
	if quotas.Kind.IsDefaultQuotas() {
		named = d.noLabel(block)
	} else {
		quotas.Owner, named = d.label(block)
	}
	families := map[string]func(*hclsyntax.Block){}
	for _, family := range core.Families {
		families[string(family)] = func(entry *hclsyntax.Block) {
			if intent, ok := d.quotaEntry(family, entry); ok {
				quotas.Entries = append(quotas.Entries, intent)
			}
		}
	}
	d.walk(block.Body, schema{
		name: "a " + block.Type + " block", blocks: families,
		attributes: map[string]func(attribute){"zones": func(a attribute) { quotas.Zones = d.someOf(a, "mean the zone that you are connected to") }},
	})
	if named && has(block, "zones") == (len(quotas.Zones) > 0) {
		d.intents.Quotas = append(d.intents.Quotas, quotas)
	}
}

// quotaEntry is false if it is unclear what the entry limits.
func (d *decoder) quotaEntry(family core.Family, block *hclsyntax.Block) (core.QuotaEntryIntent, bool) {
	entry := core.QuotaEntryIntent{Family: family, Origin: d.at(block.TypeRange), Limits: map[core.Key]core.Wish[core.Limit]{}}
	var id core.Wish[core.ID]
	var called core.Wish[string]
	s := schema{name: "a quota's " + block.Type + " block", attributes: map[string]func(attribute){}}
	readLimit := func(a attribute) {
		var limit core.Wish[core.Limit]
		if wish(d, &limit, limitOn(core.Key(a.name)))(a); limit.Given {
			entry.Limits[core.Key(a.name)] = limit
		}
	}
	for _, key := range core.StockLimits[family] {
		s.attributes[string(key)] = readLimit
	}
	if family == core.FamilyVM {
		// Only the server knows which further limits it has.
		s.other, s.attributes["clusters"] = readLimit, func(a attribute) { entry.Of = d.someOf(a, "limit all VMs") }
	} else {
		s.attributes["id"], s.attributes["name"] = wish(d, &id, objectID), wish(d, &called, name)
	}
	unlabelled := d.noLabel(block)
	d.walk(block.Body, s)
	switch {
	case family == core.FamilyVM:
		return entry, unlabelled && has(block, "clusters") == (len(entry.Of) > 0)
	case has(block, "id") == has(block, "name"):
		d.invalid(entry.Origin, faultf("a quota's %s block must say which %s it limits, in one way.", family, family).fix("Give either id or name."))
	case id.Given:
		entry.Of = []core.NameOrID{{ID: id.Value, Origin: id.Origin}}
	case called.Given:
		entry.Of = []core.NameOrID{{Name: called.Value, Origin: called.Origin}}
	}
	return entry, len(entry.Of) > 0
}

// someOf reads a list that cannot be empty. without completes "leave it out to ...".
func (d *decoder) someOf(a attribute, without string) []core.NameOrID {
	faults := len(d.findings)
	namesOrIDs := d.namesOrIDs(a)
	if len(namesOrIDs) == 0 && len(d.findings) == faults {
		d.invalid(a.origin, faultf("%s cannot be empty.", a.name).fix("Name some, or leave it out to %s.", without))
	}
	return namesOrIDs
}

func limitOn(key core.Key) parser[core.Limit] {
	const words = `"unlimited" or "default"`
	return func(value cty.Value) (core.Limit, *fault) {
		text, _ := scalar(value)
		isStock := slices.ContainsFunc(core.Families, func(f core.Family) bool { return slices.Contains(core.StockLimits[f], key) })
		switch text = strings.ToLower(text); {
		case value.IsNull():
			return core.NoLimit, nil
		case text == core.Unlimited.String():
			return core.Unlimited, nil
		case text == core.DefaultLimit.String():
			return core.DefaultLimit, nil
		case text == "-1", text == "-2":
			return 0, cannotBe(value).fix(`Write "default" for the server's -1, and "unlimited" for its -2.`)
		case core.LimitUnit(key) == core.UnitMB:
			size, f := sizeFrom(0)(value)
			if f != nil {
				f.remedy += " It also takes " + words + "."
			}
			return core.Limit(size), f
		case isStock && key != core.KeyCPU && key != core.KeyRunningCPU:
			if n, f := wholeNumber(value, 0); f == nil {
				return core.Limit(n), nil
			}
			return 0, cannotBe(value).fix("Give a whole number, %s.", words)
		}
		if n, ok := numberIn(value, 0); ok {
			return core.Limit(n), nil
		}
		if remedy := core.DidYouMean(key, core.StockLimits[core.FamilyVM], ""); !isStock && remedy != "" {
			return 0, faultf("is not a limit that takes this value").fix("%s", remedy)
		}
		return 0, cannotBe(value).fix("Give a number, %s.", words)
	}
}
