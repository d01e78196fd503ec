package account

import (
	"regexp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var permissionsForm = regexp.MustCompile(`^[0-7]{3}$`)

// The fields of an object that has a model.Ownership.
var (
	Owner = kind.Field{
		Name:       string(core.KeyOwner),
		Type:       kind.NameOf(model.KindUser),
		Write:      kind.Ops(plan.OpHandOver),
		Identifies: true,
		OwnOnly:    true,
		Doc:        "Whose it is. With `id`, it is handed over to that user.",
	}
	OwningGroup = kind.Field{
		Name:  string(model.KeyGroup),
		Type:  kind.NameOf(model.KindGroup),
		Write: kind.Ops(plan.OpHandOver),
		Doc:   "Its group. With a new owner, the default is that user's primary group.",
	}
	Permissions = kind.Field{
		Name:             string(model.KeyPermissions),
		Write:            kind.Ops(plan.OpSetPermissions),
		HasServerDefault: true,
		Type: kind.Scalar{
			Doc:    "three digits, such as `\"640\"`",
			Parse:  parsePermissions,
			Stored: permissionsForm,
			Quoted: true,
		},
		Doc: "For its owner, its group and others: 4 is use, 2 is manage and 1 is admin.",
	}
)

func parsePermissions(literal kind.Literal) (value.Value, *kind.SpecError) {
	if !permissionsForm.MatchString(literal.Text) {
		return value.Value{}, kind.CannotBe(literal).Fix(`Give three digits from 0 to 7, in quotes, such as "640".`)
	}
	return value.Plain(literal.Text), nil
}

// Holders are whose an object is to be.
type Holders struct{ Owner, Group core.Ref }

// ResolveHolders settles whose the subject is to be. It follows a new owner into their primary group,
// unless it is not new and has a group already that the owner is in.
func ResolveHolders(s *kind.Subject, now model.Ownership, owner, group core.Wish[string], isNew bool) Holders {
	holders := Holders{s.Site.RefTo(model.KindUser, now.Owner), s.Site.RefTo(model.KindGroup, now.Group)}
	if owner.Or(now.Owner.Name) != now.Owner.Name {
		user, ok := s.ResolveName(model.KindUser, owner)
		if !ok {
			return holders
		}
		holders.Owner = user
		if groups := BelongingOf(s.Planning, user); isNew || !groups.Has(holders.Group) {
			holders.Group = groups.Primary
		}
	}
	if group.Or(holders.Group.Name) != holders.Group.Name {
		if found, ok := s.ResolveName(model.KindGroup, group); ok {
			holders.Group = found
		}
	}
	return holders
}

// Edits gives what hands an object over to the holders.
func (h Holders) Edits(now model.Ownership) (edits []plan.Edit) {
	if h.Owner.Name != now.Owner.Name {
		edits = append(edits, kind.RefEdit(core.KeyOwner, now.Owner.Name, h.Owner))
	}
	if h.Group.Name != now.Group.Name {
		edits = append(edits, kind.RefEdit(model.KeyGroup, now.Group.Name, h.Group))
	}
	return edits
}

// OfCaller gives the ownership of an object that the caller has just created.
func OfCaller(p *kind.Planning) model.Ownership {
	caller := p.Site.Caller
	ownership := model.Ownership{Owner: caller.Named, Group: caller.PrimaryGroup, Permissions: caller.NewPermissions}
	if ownership.Group.Name == "" && p.HasAll(model.KindGroup) {
		ownership.Group.Name = p.Cloud.Pool(model.KindGroup).NameOf(ownership.Group.ID)
	}
	return ownership
}

// MayManage reports whether the caller is known to have the right to change an object. An ACL rule may give it besides.
func MayManage(p *kind.Planning, object model.Ownership) bool {
	caller := p.Site.Caller
	return object.LetsManage(caller) ||
		slices.Contains(caller.Groups, object.Group.ID) && Administers(p, object.Group.ID)
}

// Administers reports whether the caller is an admin of that group.
func Administers(p *kind.Planning, group core.ID) bool {
	quotas, status := kind.Get(p.Reader, model.QuotasOf(model.KindGroupQuotas), group)
	return status == core.Seen && slices.Contains(quotas.Admins, p.Site.Caller.ID)
}
