package planner

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"oneplan/core"
)

const ldapDriver = "ldap"

// ldapName gives the name under which the LDAP driver stores a user: in lower case, and escaped as in a URL.
func ldapName(name string) string {
	var stored strings.Builder
	for _, b := range []byte(name) {
		if b > ' ' && b < unicode.MaxASCII && !strings.ContainsRune("\"#%<>\\^`{|}", rune(b)) {
			stored.WriteByte(b)
		} else {
			fmt.Fprintf(&stored, "%%%02x", b)
		}
	}
	return strings.ToLower(stored.String())
}

// storedUserName gives the name that the server has for a user whom people know by a name from their directory.
func (p *planner) storedUserName(name string) string {
	if ldapName(name) == name || !p.has(core.KindUser, core.NoID) || len(p.cloud.Users.Called(name)) > 0 {
		return name
	}
	if p.directoryNames == nil {
		p.directoryNames = map[string]string{}
		for _, user := range p.cloud.Users.All() {
			known, err := url.PathUnescape(user.Name)
			if err == nil && (known != user.Name || user.AuthDriver == ldapDriver) {
				p.directoryNames[strings.ToLower(core.Composed(known))] = user.Name
			}
		}
	}
	if stored := p.directoryNames[strings.ToLower(name)]; stored != "" {
		return stored
	}
	return name
}

// withStoredUserNames gives the intents with each user called as the server does.
func (p *planner) withStoredUserNames(intents core.Intents) core.Intents {
	comingFromLDAP := map[string]string{}
	stored := func(name string) string {
		if coming := comingFromLDAP[name]; coming != "" {
			return coming
		}
		return p.storedUserName(name)
	}
	intents.Users = changeEach(intents.Users, func(user *core.UserIntent) {
		name := stored(user.Name)
		isNew := p.cloud.Users.Lacks(name)
		if isNew && user.AuthDriver.Value == ldapDriver && !strings.Contains(name, "%") {
			// Under any other name, the user's first login would make a second account.
			name = ldapName(name)
			comingFromLDAP[user.Name] = name
		}
		user.Name = name
	})
	intents.Groups = changeEach(intents.Groups, func(group *core.GroupIntent) {
		rename := func(nameOrID *core.NameOrID) { nameOrID.Name = stored(nameOrID.Name) }
		group.Admins = core.SetIntent{Add: changeEach(group.Admins.Add, rename), Remove: changeEach(group.Admins.Remove, rename)}
	})
	intents.Quotas = changeEach(intents.Quotas, func(quotas *core.QuotaIntent) {
		if quotas.Kind == core.KindUserQuotas {
			quotas.Owner = stored(quotas.Owner)
		}
	})
	if slices.ContainsFunc(intents.VMs, func(vm core.VMIntent) bool { return stored(vm.Owner.Value) != vm.Owner.Value }) {
		intents.VMs = changeEach(intents.VMs, func(vm *core.VMIntent) { vm.Owner.Value = stored(vm.Owner.Value) })
	}
	intents.Fleets = changeEach(intents.Fleets, func(fleet *core.FleetIntent) {
		fleet.Match = p.withStoredOwners(fleet.Match, stored)
		fleet.Except = p.withStoredOwners(fleet.Except, stored)
	})
	return intents
}

// withStoredOwners changes nothing but the owners. A search is known by its selector's address, so the planner gives
// the one that it has searched with before.
func (p *planner) withStoredOwners(selector *core.Selector, stored func(string) string) *core.Selector {
	if selector == nil {
		return nil
	}
	renamed := *selector
	renamed.Owners = changeEach(selector.Owners, func(name *string) { *name = stored(*name) })
	if slices.Equal(renamed.Owners, selector.Owners) {
		return selector
	}
	for term := range p.cloud.Searched {
		if reflect.DeepEqual(term.Match, &renamed) {
			return term.Match
		}
	}
	return &renamed
}

// changeEach gives a copy of the items, each changed.
func changeEach[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}

// folded is the same for the names that MySQL takes for one.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
}

// checkNameIsFree blocks a new object whose name the server's database cannot tell from another's.
func (s *subject) checkNameIsFree() {
	if !s.site.NamesIgnoreCase || s.ref.Kind == core.KindVM {
		return
	}
	taken := s.foldedNames[s.ref.Kind]
	if taken == nil {
		taken = map[string]string{}
		for name := range s.cloud.IDsByName(s.ref.Kind) {
			taken[folded(name)] = name
		}
		s.foldedNames[s.ref.Kind] = taken
	}
	if other := taken[folded(s.ref.Name)]; other != "" {
		s.block(s.origin, problemf(core.CodeConflict, "there is a %s %q, and the server's database takes the two names for the same.", s.ref.Kind, other).
			fix("Write %q to mean that one, or choose another name.", other))
		return
	}
	taken[folded(s.ref.Name)] = s.ref.Name
}
