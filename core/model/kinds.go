// Package model holds what is read of the objects that several kinds' rules look at: VMs, hosts, quotas and the like.
// The client fills these types in. A kind that no other needs keeps its type in its own folder.
package model

import "oneplan/core"

// The kinds that a plan can change.
var (
	KindVM = core.DefineKind("vm", core.Traits{
		Noun: "VM", Identity: core.ByID, RunsGuests: true, RefersTo: []core.Kind{"image", "datastore", "host",
			"cluster"},
	})
	KindHost    = core.DefineKind("host", core.Traits{})
	KindCluster = core.DefineKind("cluster", core.Traits{})
	KindUser    = core.DefineKind(core.KindOfUsers, core.Traits{Federated: true})
	KindGroup   = core.DefineKind(core.KindOfGroups, core.Traits{Federated: true})

	KindUserQuotas         = core.DefineKind("user_quotas", core.Traits{Noun: "user", RefersTo: limited})
	KindGroupQuotas        = core.DefineKind("group_quotas", core.Traits{Noun: "group", RefersTo: limited})
	KindDefaultUserQuotas  = core.DefineKind("default_user_quotas", core.Traits{Identity: core.Single})
	KindDefaultGroupQuotas = core.DefineKind("default_group_quotas", core.Traits{Identity: core.Single})

	// KindDrain is a host at the end of its drain; see Drain.
	KindDrain = core.DefineKind("drain", core.Traits{Identity: core.ByID, StageOf: KindHost})

	KindTemplate = core.DefineKind("template", core.Traits{Identity: core.ByID, IsPattern: true, RefersTo: []core.Kind{
		"image", "network", "security_group", "vm_group", "datastore", "host", "cluster", "user", "group",
	}})
	KindDatastore = core.DefineKind("datastore", core.Traits{RefersTo: []core.Kind{"datastore"}})
	KindNetwork   = core.DefineKind("network",
		core.Traits{Identity: core.ByID, RefersTo: []core.Kind{"network", "security_group"}})
	KindImage         = core.DefineKind("image", core.Traits{Identity: core.ByID, RefersTo: []core.Kind{"datastore"}})
	KindSecurityGroup = core.DefineKind("security_group",
		core.Traits{Identity: core.ByID, RefersTo: []core.Kind{"network"}})
	// KindNetworkRules is a security group once the networks of a plan are made.
	KindNetworkRules = core.DefineKind("security_group_rules",
		core.Traits{Noun: "security group", Identity: core.ByID, StageOf: KindSecurityGroup})
	KindVMGroup = core.DefineKind("vm_group",
		core.Traits{Noun: "VM group", Identity: core.ByID, RefersTo: []core.Kind{"host"}})
	KindACL = core.DefineKind("acl", core.Traits{Noun: "ACL rule", Federated: true, RefersTo: []core.Kind{
		"user", "group", "cluster", "host", "datastore", "network", "image", "template", "security_group", "vm_group",
	}})
	KindVDC = core.DefineKind("vdc", core.Traits{
		Noun: "VDC", Federated: true, RefersTo: []core.Kind{"group", "cluster", "host", "network", "datastore"},
	})
)

// The kinds that no plan can change. Only their references are read.
var (
	KindRouter          = core.DefineKind("virtual router", core.Traits{RefersTo: []core.Kind{"network", "template"}})
	KindNetworkTemplate = core.DefineKind("network template",
		core.Traits{RefersTo: []core.Kind{"security_group", "cluster"}})
	KindService         = core.DefineKind("service", core.Traits{RefersTo: []core.Kind{"template", "network"}})
	KindServiceTemplate = core.DefineKind("service template", core.Traits{RefersTo: []core.Kind{"template", "network"}})
)

// KindZone is one that other objects only refer to.
var KindZone = core.DefineKind("zone", core.Traits{})

// The parts of a network and of a VM group.
var (
	KindRange = core.DefineKind("address_range", core.Traits{Identity: core.ByID, IsPart: true})
	KindRole  = core.DefineKind("role", core.Traits{Identity: core.ByID, IsPart: true})
)

// The parts of a VM.
var (
	KindDisk     = core.DefineKind("disk", core.Traits{Identity: core.ByID, IsPart: true})
	KindNIC      = core.DefineKind("nic", core.Traits{Noun: "NIC", Identity: core.ByID, IsPart: true})
	KindSnapshot = core.DefineKind("snapshot", core.Traits{Identity: core.ByID, IsPart: true})
	KindSchedule = core.DefineKind("schedule", core.Traits{Noun: "scheduled action", Identity: core.ByID, IsPart: true})
)

// The objects of a snapshot, by type.
var (
	VMs            = core.Objects[*VM]{Kind: KindVM}
	Hosts          = core.Objects[*Host]{Kind: KindHost}
	Clusters       = core.Objects[*Cluster]{Kind: KindCluster}
	Users          = core.Objects[*User]{Kind: KindUser}
	Groups         = core.Objects[*Group]{Kind: KindGroup}
	Images         = core.Objects[*Image]{Kind: KindImage}
	Networks       = core.Objects[*Network]{Kind: KindNetwork}
	Datastores     = core.Objects[*Datastore]{Kind: KindDatastore}
	VMGroups       = core.Objects[*VMGroup]{Kind: KindVMGroup}
	SecurityGroups = core.Objects[*SecurityGroup]{Kind: KindSecurityGroup}
	Templates      = core.Objects[*Template]{Kind: KindTemplate}
	ACLs           = core.Objects[*ACL]{Kind: KindACL}
	VDCs           = core.Objects[*VDC]{Kind: KindVDC}
	// ExtendedTemplates also have what the images say of each disk.
	ExtendedTemplates = core.Objects[*Template]{Kind: "extended template"}
)

// QuotasOf gives the objects of one of the four kinds of quotas.
func QuotasOf(kind core.Kind) core.Objects[*Quotas] { return core.Objects[*Quotas]{Kind: kind} }

// limited are the kinds that an entry of a quota can be about.
var limited = []core.Kind{"network", "image", "datastore", "cluster"}
