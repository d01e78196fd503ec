package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
)

// attribute is a name with its expression: in a block, or in a map.
type attribute struct {
	name   string
	expr   hclsyntax.Expression
	origin core.Origin
}

// schema says what a body may hold.
type schema struct {
	// name completes "... in", as in "a vm block".
	name       string
	attributes map[string]func(attribute)
	blocks     map[string]func(*hclsyntax.Block)
	// other, if set, takes the attributes that are not listed.
	other func(attribute)
	// hints give the remedy for some names that are not here.
	hints map[string]string
	// wholeLists names the blocks that give a list together, so that none of them means an empty one.
	wholeLists map[string]bool
	isTopLevel bool
	// leavesOutNulls passes over each attribute that is a computed null.
	leavesOutNulls bool
}

func newSchema(name string) schema {
	return schema{name: name, attributes: map[string]func(attribute){}, blocks: map[string]func(*hclsyntax.Block){}}
}

func (d *decoder) walk(body *hclsyntax.Body, s schema) {
	byPlace := func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.NameRange.Start.Byte, b.NameRange.Start.Byte)
	}
	for _, found := range slices.SortedFunc(maps.Values(body.Attributes), byPlace) {
		a := attribute{found.Name, found.Expr, d.at(found.NameRange)}
		switch {
		case s.attributes[a.name] != nil && s.leavesOutNulls && d.isComputedNull(a):
		case s.attributes[a.name] != nil:
			s.attributes[a.name](a)
		case s.blocks[a.name] != nil:
			d.invalid(a.origin, kind.SpecErrorf("%s is a block, not an attribute.", a.name).
				Fix("Write it without =, as %s { ... }.", a.name))
		case s.other != nil && s.leavesOutNulls && d.isComputedNull(a):
		case s.other != nil:
			s.other(a)
		default:
			d.unknown(s, a.name, a.origin)
		}
	}
	for _, block := range body.Blocks {
		switch origin := d.at(block.TypeRange); {
		case s.blocks[block.Type] != nil:
			s.blocks[block.Type](block)
		case block.Type == "dynamic" && !s.isTopLevel:
			d.dynamic(block, s)
		case s.attributes[block.Type] != nil:
			d.invalid(origin, kind.SpecErrorf("%s is an attribute, not a block.", block.Type).
				Fix("Write it with =, as %s = { ... }.", block.Type))
		default:
			d.unknown(s, block.Type, origin)
		}
	}
}

// elsewhere gives oneplan's word for those that other tools use.
var elsewhere = map[string]string{
	"state":            "desired_state",
	"power_state":      "desired_state",
	"ram":              "memory",
	"cpumodel":         "cpu_model",
	"hard_shutdown":    "shutdown",
	"cluster_id":       "cluster",
	"vm_quotas":        "vm",
	"datastore_quotas": "datastore",
	"network_quotas":   "network",
	"image_quotas":     "image",
	"virtual_networks": "networks",
	"im_mad":           "im_driver",
	"vm_mad":           "vm_driver",
	"reserved_mem":     "reserved_memory",
	"template_id":      "template",
	"on_hold":          "pending",
	"zone":             "zones",
	"destroy":          "delete",
	"network_id":       "network",
	"image_id":         "image",
	"vmgroup":          "vm_group",
	"ssh_public_key":   "ssh_keys",
	"virtual_network":  "network",
	"virtual_machine":  "vm",
	"datastore_id":     "datastore",
	"cluster_ids":      "clusters",
	"group_ids":        "groups",
	"ar":               "address_range",
}

// fromTerraform gives the remedy for what Terraform has, and a spec does not.
var fromTerraform = map[string]string{
	"resource":    `Write the kind itself, as in vm "web" { ... }; see docs/coming-from.md.`,
	"data":        "Give the object's name where it is used; it is looked up.",
	"provider":    "Remove it. ONE_XMLRPC and ONE_AUTH, or --cloud, say which cloud is meant.",
	"terraform":   "Remove it.",
	"depends_on":  "Remove it: the order follows from the names that a block uses. Fleets take after.",
	"lifecycle":   "Remove it: what a block leaves out stays as it is, and nothing is ever replaced.",
	"provisioner": "oneplan does not enter guests. Use START_SCRIPT in the context.",
}

func (d *decoder) unknown(s schema, name string, origin core.Origin) {
	known := slices.Sorted(
		slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(s.attributes)), maps.Keys(s.blocks))))
	remedy := kind.Suggest(name, known, "It can hold "+core.List(known, "and")+".")
	switch {
	case slices.Contains(known, elsewhere[name]):
		remedy = `Did you mean "` + elsewhere[name] + `"?`
	case s.hints[name] != "":
		remedy = s.hints[name]
	case fromTerraform[name] != "":
		remedy = fromTerraform[name]
	}
	d.invalid(origin, kind.SpecErrorf("there is no %q in %s.", name, s.name).Fix("%s", remedy))
}

// label gives a block's name, and whether it has exactly one.
func (d *decoder) label(block *hclsyntax.Block) (string, bool) {
	if len(block.Labels) != 1 || block.Labels[0] == "" {
		d.invalid(d.at(block.TypeRange),
			kind.SpecErrorf("this %s block needs one name.", block.Type).Fix(`Write %s "NAME" { ... }.`, block.Type))
		return "", false
	}
	return block.Labels[0], true
}

func (d *decoder) noLabel(block *hclsyntax.Block) bool {
	if len(block.Labels) > 0 {
		d.invalid(d.at(block.TypeRange),
			kind.SpecErrorf("this %s block takes no name here.", block.Type).Fix("Write %s { ... }.", block.Type))
	}
	return len(block.Labels) == 0
}

// newBlockSchema is newSchema for a block of that type.
func newBlockSchema(blockType string) schema {
	if strings.IndexAny(blockType, "aeio") == 0 {
		return newSchema("an " + blockType + " block")
	}
	return newSchema("a " + blockType + " block")
}
