package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The fields of an ACL rule.
const (
	KeyWho      core.Key = "user"
	KeyResource core.Key = "resource"
	KeyRights   core.Key = "rights"
	KeyZone     core.Key = "zone"
	// SectionGrant holds the rule as the server has it, in one record under KeyRule.
	SectionGrant core.Section = "grant"
)

// The signs that say which objects a part of a rule is about.
const (
	SignOne     = "#"
	SignGroup   = "@"
	SignCluster = "%"
	SignAll     = "*"
)

// ACLResources are the sorts of object that a rule can be about, in the order of the server's bits.
var ACLResources = strings.Fields(
	`VM HOST NET IMAGE USER TEMPLATE GROUP ACL DATASTORE CLUSTER DOCUMENT ZONE SECGROUP VDC
	VROUTER MARKETPLACE MARKETPLACEAPP VMGROUP VNTEMPLATE HOOK BACKUPJOB`)

// ACLRights are in the order of the server's bits.
var ACLRights = []string{"USE", "MANAGE", "ADMIN", "CREATE"}

// ACLKinds gives the kind for each sort of object that a rule can call by its name.
var ACLKinds = map[string]core.Kind{
	"HOST":      KindHost,
	"NET":       KindNetwork,
	"IMAGE":     KindImage,
	"USER":      KindUser,
	"TEMPLATE":  KindTemplate,
	"GROUP":     KindGroup,
	"DATASTORE": KindDatastore,
	"CLUSTER":   KindCluster,
	"SECGROUP":  KindSecurityGroup,
	"VMGROUP":   KindVMGroup,
}

// Scope is one object, those of a group or of a cluster, or all.
type Scope struct {
	Sign string
	ID   core.ID
}

// Everything is the scope of all objects.
var Everything = Scope{Sign: SignAll}

// KindOf gives the kind of the scope's id, if that has names. one is that of a single object.
func (s Scope) KindOf(one core.Kind) core.Kind {
	return map[string]core.Kind{SignOne: one, SignGroup: KindGroup, SignCluster: KindCluster}[s.Sign]
}

func (s Scope) text(one core.Kind, nameOf func(core.Kind, core.ID) string) string {
	switch of := s.KindOf(one); {
	case s.Sign == SignAll:
		return SignAll
	case of != "" && nameOf(of, s.ID) != "":
		return s.Sign + nameOf(of, s.ID)
	}
	return s.Sign + s.ID.String()
}

// Grant is what an ACL rule allows. Resources and Rights have a + between their words.
type Grant struct {
	Who, Which, Zone  Scope
	Resources, Rights string
}

// Texts gives the fields of a rule as a spec has them. nameOf gives "" for an object that is to go by its id.
func (g Grant) Texts(nameOf func(core.Kind, core.ID) string) value.Record {
	return value.Record{
		KeyWho:      g.Who.text(KindUser, nameOf),
		KeyResource: g.Resources + "/" + g.Which.text(ACLKinds[g.Resources], nameOf),
		KeyRights:   g.Rights,
		KeyZone:     g.Zone.text(KindZone, func(core.Kind, core.ID) string { return "" }),
	}
}

// ACLName gives the name of the rule that has those texts.
func ACLName(texts value.Record) string {
	return strings.TrimSpace(strings.Join([]string{texts[KeyWho], texts[KeyResource], texts[KeyRights], texts[KeyZone]},
		" "))
}

// NameInRule gives the name by which a rule calls an object, or "" if that could be taken for an id.
func NameInRule(name string) string {
	name, _, _ = strings.Cut(name, "#")
	if _, err := strconv.Atoi(name); err == nil {
		return ""
	}
	return name
}

// keyFor gives the key of a scope's id in a record. one is the kind of a single object, or "".
func keyFor(prefix, sign string, one core.Kind) core.Key {
	if sign != SignOne && prefix == "of_" {
		prefix = "in_"
	}
	return core.Key(prefix + string(cmp.Or(Scope{Sign: sign}.KindOf(one), "object")) + "_id")
}

// eachScope visits the grant's scopes, with what keyFor needs.
func (g *Grant) eachScope(visit func(scope *Scope, prefix string, one core.Kind)) {
	visit(&g.Who, "for_", KindUser)
	visit(&g.Which, "of_", ACLKinds[g.Resources])
	visit(&g.Zone, "", KindZone)
}

// Record gives the grant with its ids. Each is under a key that tells its kind, as "for_group_id" does.
func (g Grant) Record() value.Record {
	record := value.Record{KeyResource: g.Resources, KeyRights: g.Rights}
	g.eachScope(func(scope *Scope, prefix string, one core.Kind) {
		if scope.Sign != SignAll {
			record[keyFor(prefix, scope.Sign, one)] = scope.ID.String()
		}
	})
	return record
}

// GrantOf is the reverse of Grant.Record.
func GrantOf(record value.Record) Grant {
	g := Grant{Resources: record[KeyResource], Rights: record[KeyRights]}
	g.eachScope(func(scope *Scope, prefix string, one core.Kind) {
		*scope = Everything
		for _, sign := range []string{SignOne, SignGroup, SignCluster} {
			if id, has := record[keyFor(prefix, sign, one)]; has {
				*scope = Scope{sign, core.ID(core.ParseNumber(id))}
			}
		}
	})
	return g
}

// GrantIn gives what the rule that a step creates allows.
func GrantIn(creation plan.Step) Grant {
	for _, edit := range creation.Sets {
		if edit.Field.Section == SectionGrant {
			return GrantOf(edit.After.Record())
		}
	}
	return Grant{}
}

// GrantReferences gives the kind of object for each key of a Grant.Record that has the id of one.
func GrantReferences() map[core.Key]core.Kind {
	kinds := map[core.Key]core.Kind{
		"for_user_id":   KindUser,
		"for_group_id":  KindGroup,
		"in_group_id":   KindGroup,
		"in_cluster_id": KindCluster,
	}
	for _, kind := range ACLKinds {
		kinds[keyFor("of_", SignOne, kind)] = kind
	}
	return kinds
}

// Gives reports whether the rule gives a user, or one of their groups, a right to some objects of a kind.
func (g Grant) Gives(user core.ID, groups []core.ID, right string, of core.Kind) bool {
	isTheirs := g.Who == Everything || g.Who == Scope{SignOne, user} ||
		g.Who.Sign == SignGroup && slices.Contains(groups, g.Who.ID)
	return isTheirs && g.Allows(right, of)
}

// Allows reports whether the rule gives somebody a right to some objects of a kind.
func (g Grant) Allows(right string, of core.Kind) bool {
	isOfKind := func(resource string) bool { return ACLKinds[resource] == of }
	return strings.Contains(g.Rights, right) && slices.ContainsFunc(strings.Split(g.Resources, "+"), isOfKind)
}

// CreationGrant gives what the official CLI grants to a new group.
func CreationGrant(group, zone core.ID) Grant {
	return Grant{
		Who:       Scope{SignGroup, group},
		Resources: "VM+IMAGE+TEMPLATE+DOCUMENT+SECGROUP+VROUTER+VMGROUP+BACKUPJOB",
		Which:     Everything,
		Rights:    "CREATE",
		Zone:      Scope{SignOne, zone},
	}
}

// ACL is one rule. Its name is made of its texts.
type ACL struct {
	core.Named
	Settings
	Grant Grant
	Texts value.Record
	// UniqueResource is the resource among the Texts, with an id where a name could mean several objects.
	UniqueResource string
}

// Value implements core.Object.
func (a *ACL) Value(f core.Field) value.Value {
	switch {
	case f.Is(core.KeyName):
		return value.Optional(a.Name)
	case f.Section == SectionGrant && a.Grant != (Grant{}):
		return a.Grant.Record().Value()
	}
	return value.Optional(a.Texts[f.Key])
}

// AdminGrants gives the rules that the server makes when a user becomes a group's admin, and deletes when that ends.
func AdminGrants(user, group core.ID) []Grant {
	const owned = "VM+NET+IMAGE+TEMPLATE+DOCUMENT+SECGROUP+VROUTER+VMGROUP+BACKUPJOB"
	grant := func(resources string, which Scope, rights string) Grant {
		return Grant{Who: Scope{SignOne, user}, Which: which, Zone: Everything, Resources: resources, Rights: rights}
	}
	return []Grant{
		grant("USER", Scope{SignGroup, group}, "USE+MANAGE+ADMIN+CREATE"),
		grant(owned, Scope{SignGroup, group}, "USE+MANAGE"),
		grant("VROUTER", Everything, "CREATE"),
		grant("GROUP", Scope{SignOne, group}, "MANAGE"),
	}
}
