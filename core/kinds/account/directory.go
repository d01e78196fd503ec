package account

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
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

// directory gives the names that the server has for users whom people know by a name from LDAP.
type directory struct {
	p *kind.Planning
	// existing gives stored names by those that people know, in lower case. coming holds those of new users.
	existing, coming map[string]string
}

func (d *directory) storedName(name string) string {
	if coming := d.coming[name]; coming != "" {
		return coming
	}
	if ldapName(name) == name || !d.p.HasAll(model.KindUser) || len(model.Users.Called(d.p.Cloud, name)) > 0 {
		return name
	}
	if d.existing == nil {
		d.existing = map[string]string{}
		for _, user := range model.Users.All(d.p.Cloud) {
			known, err := url.PathUnescape(user.Name)
			if err == nil && (known != user.Name || user.AuthDriver == ldapDriver) {
				d.existing[strings.ToLower(value.Composed(known))] = user.Name
			}
		}
	}
	return cmp.Or(d.existing[strings.ToLower(name)], name)
}

// withStoredUserNames gives the request with each user called as the server does.
func withStoredUserNames(p *kind.Planning, request plan.Request) plan.Request {
	d := &directory{p: p, coming: map[string]string{}}
	for _, block := range request.Blocks {
		if block.Kind != model.KindUser || block.Get(model.KeyAuthDriver).Value.Reveal() != ldapDriver {
			continue
		}
		// Under any other name, the user's first login would make a second account.
		if name := d.storedName(block.Name); p.Cloud.Pool(model.KindUser).Lacks(name) && !strings.Contains(name, "%") {
			d.coming[block.Name] = ldapName(name)
		}
	}
	request.Blocks = slices.Clone(request.Blocks)
	for i := range request.Blocks {
		d.rename(&request.Blocks[i])
	}
	return request
}

// rename changes nothing that the block shares with its copies.
func (d *directory) rename(block *plan.Block) {
	def := d.p.Kinds.Of(block.Kind)
	if block.Kind == model.KindUser || def.BelongsTo == model.KindUser {
		block.Name = d.storedName(block.Name)
	}
	for i, setting := range block.Settings {
		if renamed, differs := d.renamedIn(setting); differs {
			block.Settings = slices.Clone(block.Settings)
			block.Settings[i] = renamed
		}
	}
	block.Match = d.withStoredOwners(block.Match)
	block.Except = d.withStoredOwners(block.Except)
}

func (d *directory) renamedIn(setting plan.Setting) (_ plan.Setting, differs bool) {
	switch of := setting.Field.Of; {
	case setting.Field.Is(core.KeyOwner):
		given := setting.Value.Reveal()
		setting.Value = value.Plain(d.storedName(given))
		return setting, setting.Value.Reveal() != given
	case len(of) == 1 && of[0].Kind == model.KindUser && of[0].ID == core.NoID:
		stored := d.storedName(of[0].Name)
		setting.Field.Of = []core.Ref{core.NameOrID{Name: stored}.Ref(model.KindUser)}
		return setting, stored != of[0].Name
	}
	return setting, false
}

func (d *directory) withStoredOwners(selector *core.Selector) *core.Selector {
	if selector == nil {
		return nil
	}
	terms := slices.Clone(selector.Terms)
	for i, term := range terms {
		if term.Name != model.PropertyOwner {
			continue
		}
		terms[i].Values = nil
		for _, name := range term.Values {
			terms[i].Values = append(terms[i].Values, d.storedName(name))
		}
	}
	return &core.Selector{Origin: selector.Origin, Terms: terms}
}
