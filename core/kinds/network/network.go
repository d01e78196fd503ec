// Package network holds the table and the rules of virtual networks.
package network

import (
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/kinds/host"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Timeout is how long the server may take to set a network up on the hosts, or to send values to all its VMs.
const Timeout = value.Duration(10 * time.Minute)

var (
	settingSteps = kind.Ops(plan.OpCreate, plan.OpUpdate)
	memberSteps  = kind.Ops(plan.OpAddMember, plan.OpRemoveMember)
)

// Network is the table of virtual networks.
var Network = &kind.Def{
	Kind:   model.KindNetwork,
	Doc:    "A virtual network. With a type or `reservation_vnet`, it is created if it is missing.",
	Fields: slices.Concat(identityFields, settingFields, reservationFields, rangeFields, setFields),
	Commands: []kind.Command{{
		Name: "resend-settings",
		Doc:  "Send the settings of networks again to the VMs that they did not reach",
		Key:  model.KeyUnreached,
	}},
	Hints: map[string]string{
		"ar":          "Write address_range { ip4 = ..., size = ... }.",
		"description": kind.DescriptionHint,
	},
	// The call that makes a reservation takes no tags.
	CarriesMark: func(creation plan.Step) bool { return creation.Edit(model.KeyReservedFrom).After.IsAbsent() },
	Deletion: &kind.Deletion{
		Check: account.CheckRightToDelete,
		Loses: kind.Always("address ranges, settings and tags"),
		Holds: core.DefineText("network.in-use",
			"Detach those NICs, change those templates and rules, or delete them; all that can be in this plan."),
		Takes:  Timeout,
		Before: prepareDeletion,
	},
	List: list,
	Watch: kind.Watch{
		Fields:      kind.Listed.StatedFields,
		Complete:    observeRanges,
		ComesWith:   comesWithRange,
		AsFirstSeen: withFirstRangeKeys,
		Problems:    problems,
	},
	Rules: kind.Rules{
		Create:       create,
		Update:       update,
		Check:        check,
		Recheck:      recheck,
		Finish:       checkReservationsFollow,
		Foresee:      foresee,
		Exports:      exports,
		ExportsParts: exportParts,
		PartsLeftOut: secretsOfRanges,
		Portable:     portable,
	},
}

var identityFields = []kind.Field{
	kind.Renamable, kind.Delete, kind.Contents, kind.ID, kind.RenamedFrom, kind.NewName,
	account.Owner, account.OwningGroup, account.Permissions, account.Lock,
}

var settingFields = []kind.Field{
	kind.Setting(model.KeyType, "VN_MAD", driverType,
		"Its driver. `bridge` and `ovswitch` enforce no security group; `fw` is a bridge that does."),
	kind.Setting(model.KeyBridge, "BRIDGE", kind.Word,
		"The bridge on the hosts. By default the server chooses a name."),
	kind.Setting(model.KeyPhysicalDevice, "PHYDEV", kind.OrNull(kind.Word), "The hosts' interface that it runs on."),
	kind.Setting(model.KeyVLAN, "VLAN_ID", kind.OrNull(kind.Whole(1)), "For `802.1Q`, `vxlan` and `ovswitch`."),
	{
		Name:  string(model.KeyAutomaticVLAN),
		Type:  kind.Boolean,
		Write: kind.Ops(plan.OpCreate),
		Doc:   "Has the server choose a new network's `vlan_id`.",
	},
	kind.Setting(model.KeyOuterVLAN, "OUTER_VLAN_ID", kind.OrNull(kind.Whole(1)),
		"The VXLAN id of an `ovswitch_vxlan` network, which needs one."),
	kind.Setting(model.KeyMTU, "MTU", kind.OrNull(kind.Whole(1)), "The largest packet on the hosts."),
	kind.Setting("guest_mtu", "GUEST_MTU", kind.OrNull(kind.Whole(1)), "The same in the guests."),
	kind.Setting(model.KeyGateway, "GATEWAY", kind.OrNull(kind.Address), "For the guests."),
	kind.Setting(model.KeyDNS, "DNS", kind.OrNull(serversType), "For the guests."),
	kind.Setting("network_address", "NETWORK_ADDRESS", kind.OrNull(kind.Address), "For the guests."),
	kind.Setting("network_mask", "NETWORK_MASK", kind.OrNull(kind.Address), "For the guests."),
	kind.Setting(model.KeySearchDomain, "SEARCH_DOMAIN", kind.OrNull(kind.Word), "For the guests."),
	tags(),
}

func tags() kind.Field {
	reserved := map[core.Key]core.Message{
		"AR":              msgUseAttribute.With("address_range"),
		"SECURITY_GROUPS": msgUseAttribute.With(model.SectionSecurityGroups),
		"BRIDGE_TYPE":     msgUseAttribute.With(model.KeyType),
		"ERROR":           core.DefineText("network.error-tag", "Choose another key: the server writes there."),
	}
	field := kind.Tags(reserved)
	field.Write = settingSteps
	return field
}

var setFields = []kind.Field{
	{
		Name:  string(model.SectionSecurityGroups),
		Type:  kind.Members{Kind: model.KindSecurityGroup},
		Write: memberSteps,
		Label: "security group",
		Doc:   "Those that each new NIC gets. A new network starts with `default`, which lets everything in.",
	},
	host.Clusters(model.SectionNetworks),
	{Name: string(model.KeyUnreached), Type: kind.Boolean, Write: kind.Ops(model.OpResendSettings), Command: true},
}

var drivers = strings.Fields("bridge fw 802.1Q vxlan ovswitch ovswitch_vxlan dummy elastic nodeport")

// driverType takes a driver in any case: the server finds its scripts only under the exact name.
var driverType = kind.Scalar{
	Doc:     core.List(drivers, "or"),
	Choices: drivers,
	Quoted:  true,
	Parse: func(literal kind.Literal) (value.Value, *kind.SpecError) {
		at := slices.IndexFunc(drivers, func(name string) bool { return strings.EqualFold(name, literal.Text) })
		if at >= 0 {
			return value.Plain(drivers[at]), nil
		}
		return value.Value{}, kind.CannotBe(literal).
			Fix("%s", kind.Suggest(literal.Text, drivers, "It takes "+core.List(drivers, "or")+"."))
	},
}

// serversType is addresses with blanks between them, as the guests read them.
var serversType = kind.Scalar{
	Doc:    "addresses, with blanks between them",
	Quoted: true,
	Parse: func(literal kind.Literal) (value.Value, *kind.SpecError) {
		addresses := strings.Fields(strings.ReplaceAll(literal.Text, ",", " "))
		isWrong := func(text string) bool { return !kind.Address.Keeps(strings.ToLower(text)) }
		if len(addresses) == 0 || slices.ContainsFunc(addresses, isWrong) {
			return value.Value{}, kind.CannotBe(literal).Fix(`Give addresses, such as "192.0.2.1 192.0.2.2".`)
		}
		return value.Plain(strings.Join(addresses, " ")), nil
	},
}

var msgUseAttribute = core.DefineMessage("network.use-attribute", "Use %s.")
