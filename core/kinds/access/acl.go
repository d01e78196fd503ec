// Package access holds the tables and the rules of ACL rules and VDCs.
package access

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// ACL is the table of ACL rules.
var ACL = &kind.Def{
	Kind: model.KindACL,
	Doc:  "A rule that grants rights. A rule is its values, so its block has no name. It is created if it is missing.",
	Fields: []kind.Field{
		kind.Name, kind.Delete,
		{
			Name:       string(model.KeyWho),
			Type:       kind.Scalar{Doc: "`\"#alice\"`, `\"@physics\"` or `\"*\"`", Parse: parseWho, Quoted: true},
			Exported:   true,
			Identifies: true,
			Doc:        "Who gets the rights: a user, a group or everyone. An id can stand in place of a name.",
		},
		{
			Name:       string(model.KeyResource),
			Type:       kind.Scalar{Doc: "a text such as `\"VM+IMAGE/@physics\"`", Parse: parseResource, Quoted: true},
			Exported:   true,
			Identifies: true,
			Doc:        "Sorts of object and, after the slash, which: `#one`, `@group`, `%cluster` or `*`.",
		},
		{
			Name: string(model.KeyRights),
			Type: kind.Scalar{
				Doc:    "some of USE, MANAGE, ADMIN and CREATE, with + between them",
				Parse:  parseRights,
				Quoted: true,
			},
			Exported:   true,
			Identifies: true,
			Doc:        "Required.",
		},
		{
			Name:       string(model.KeyZone),
			Type:       kind.Scalar{Doc: "a zone's name or id, or `\"*\"`", Parse: parseZone, Quoted: true},
			Exported:   true,
			Identifies: true,
			Doc:        "The default is this zone.",
		},
		{
			Name: string(model.SectionGrant),
			Type: kind.Keyed{
				Order:   []core.Key{"for_user_id", "for_group_id", model.KeyRights, model.KeyResource},
				Refers:  model.GrantReferences(),
				Accepts: isGrant,
			},
			Write:    kind.Ops(plan.OpCreate),
			Label:    "grants",
			Internal: true,
		},
	},
	Stock: []string{
		"@users VM+IMAGE+TEMPLATE+DOCUMENT+SECGROUP+VMGROUP+BACKUPJOB/* CREATE *",
		"* ZONE/* USE *",
		"* MARKETPLACE+MARKETPLACEAPP/* USE *",
	},
	HasNoName: true,
	Deletion:  &kind.Deletion{Loses: kind.Always("the rights that it grants")},
	List: &kind.List{
		Name:    "ACL rules",
		Example: "user:@physics",
		Reads:   []core.Kind{model.KindVDC},
		Columns: []kind.Column{
			kind.IDColumn(0),
			kind.FieldColumn("USER", model.KeyWho, 0),
			kind.FieldColumn("RESOURCE", model.KeyResource, 0),
			kind.FieldColumn("RIGHTS", model.KeyRights, 0),
			kind.FieldColumn("ZONE", model.KeyZone, 2),
			{Heading: "VDC", Expendable: 1, Cell: func(l kind.Listed) kind.Cell { return kind.Cell{Text: vdcOf(l)} }},
		},
		Creation: kind.CreationForm{
			ForAdmins:  true,
			Attributes: []string{"user", "resource", "rights", "zone"},
			Advice:     "For example: the user @physics, the resource VM+IMAGE/@physics, and the rights USE+MANAGE.",
		},
	},
	Watch: kind.Watch{Fields: observedOfRule, ComesWith: comesWithAccount},
	Rules: kind.Rules{
		Validate:     validateRule,
		Read:         nameBlock,
		Plan:         planRules,
		Exports:      exportsOfRule,
		ExportsParts: exportResource,
		Portable:     portableRule,
	},
}

var ruleKeys = []core.Key{model.KeyWho, model.KeyResource, model.KeyRights, model.KeyZone}

// vdcOf names the VDC that a rule was made for, if there is one.
func vdcOf(l kind.Listed) string {
	for _, vdc := range model.VDCs.All(l.Cloud) {
		if vdc.Makes(l.Object.(*model.ACL).Grant) {
			return vdc.Name
		}
	}
	return ""
}

// exportsOfRule has nothing of a rule that the export of its VDC stands for.
func exportsOfRule(l kind.Listed) []core.Field {
	if vdcOf(l) != "" {
		return nil
	}
	return slices.DeleteFunc(l.Def.StatedFields(l), func(f core.Field) bool { return f.Is(model.KeyResource) })
}

func exportResource(l kind.Listed) []plan.Setting {
	if vdcOf(l) != "" {
		return nil
	}
	resource := value.Plain(l.Object.(*model.ACL).UniqueResource)
	return []plan.Setting{{Field: core.Field{Key: model.KeyResource}, Value: resource}}
}

// portableRule names all that a rule is about. A rule for an object that has no such name is left out.
func portableRule(l kind.Listed, e *kind.Exported) {
	if len(e.Block.Settings) == 0 {
		return
	}
	texts := l.Object.(*model.ACL).Grant.Texts(func(of core.Kind, id core.ID) string {
		name := l.Cloud.Pool(of).NameOf(id)
		e.IsOmitted = e.IsOmitted || of != "" && of != model.KindZone && model.NameInRule(name) == ""
		return model.NameInRule(name)
	})
	grant := l.Object.(*model.ACL).Grant
	if e.IsOmitted || grant.Which.Sign == model.SignOne && grant.Which.KindOf(model.ACLKinds[grant.Resources]) == "" {
		e.IsOmitted = true
		e.Comment("%s is left out, because it has an id that means another object on another cloud.", l.Ref)
	}
	for _, key := range []core.Key{model.KeyWho, model.KeyResource} {
		e.Block.Set(core.Field{Key: key}, value.Plain(texts[key]))
	}
}

// observedOfRule goes by ids, so that no new name changes a rule. Those of a VDC change with that.
func observedOfRule(l kind.Listed) []core.Field {
	if vdcOf(l) != "" {
		return nil
	}
	return []core.Field{{Section: model.SectionGrant, Key: model.KeyRule}}
}

// comesWithAccount knows that the server gives rights to a new group, and to the admins of one.
func comesWithAccount(_ plan.Edit, step plan.Step) bool {
	isOfAdmin := len(step.Sets) > 0 && step.Sets[0].Field.Section == model.SectionAdminOf
	return step.Op == plan.OpCreate || step.Op == model.OpAllowCreating || isOfAdmin
}

func nameBlock(block *plan.Block) *kind.SpecError {
	texts := value.Record{}
	for _, key := range ruleKeys {
		if wish := block.Get(key); wish.Given {
			texts[key] = wish.Value.Reveal()
		}
	}
	switch match := ruleName.FindStringSubmatch(block.Name); {
	case block.Chosen == nil && len(texts) == 0 && match != nil:
		for i, key := range ruleKeys {
			block.Set(core.Field{Key: key}, value.Plain(match[i+1]))
		}
	case block.Chosen != nil && len(texts) > 0:
		return kind.SpecErrorf("a rule cannot change.").Fix("Add the new one, and delete this one.")
	case block.Chosen != nil:
	case texts[model.KeyWho] == "" || texts[model.KeyResource] == "" || texts[model.KeyRights] == "":
		return kind.SpecErrorf("an acl block needs its user, its resource and its rights.").Fix("Give all three.")
	default:
		block.Name = model.ACLName(texts)
	}
	return nil
}

// ruleName is the reverse of model.ACLName. The names of users, groups and objects may have blanks.
var ruleName = regexp.MustCompile(`^(.+) ([A-Z+]+/.+) ([A-Z+]+) (\S+)$`)

// validateRule requires the grant: the name alone is only shown.
func validateRule(change plan.Change) error {
	step := change.Steps[0]
	isPlain := len(change.Steps) == 1 && len(step.Expects) == 0 && step.When == plan.OnSuccess &&
		step.Await == plan.AwaitStored
	if !isPlain || change.Creates() && model.GrantIn(step).Rights == "" {
		return errors.New("it is no plain creation or deletion of a rule")
	}
	return nil
}

func planRules(p *kind.Planning, blocks []plan.Block) {
	if len(blocks) == 0 || !p.HasAll(model.KindACL, model.KindVDC) {
		return
	}
	if !p.Site.Caller.IsAdmin() && len(model.ACLs.All(p.Cloud)) == 0 {
		p.WholePlan(blocks[0].Origin).Block(blocks[0].Origin, msgCannotReadRules.With(p.Site.Caller.Name))
		return
	}
	existing := map[model.Grant]*model.ACL{}
	for _, rule := range model.ACLs.All(p.Cloud) {
		existing[rule.Grant] = rule
	}
	vdcs := vdcsAfter(p)
	byServer := grantsByServer(p)
	for grant, own := range core.Grouped(blocks, func(block plan.Block) (model.Grant, bool) {
		return grantOf(p, block)
	}) {
		nameOf := func(of core.Kind, id core.ID) string {
			if !p.HasAll(of) {
				return ""
			}
			return model.NameInRule(p.RefTo(of, id).Name)
		}
		s := p.About(model.KindACL, core.Unresolved(model.ACLName(grant.Texts(nameOf))), own[0].Origin)
		rule := existing[grant]
		if rule != nil {
			s.Ref = p.Site.RefTo(model.KindACL, rule.Named)
			p.Needs.Named[s.Ref] = ""
		}
		at := slices.IndexFunc(vdcs, func(vdc *model.VDC) bool { return vdc.Makes(grant) })
		isThere, isByServer := byServer[grant]
		switch deletes := s.Deletes(own); {
		case s.IsLeftOut(), isByServer && isThere != deletes:
		case isByServer:
			s.Block(s.Origin, msgServerDoesOpposite.With())
		case deletes && at >= 0:
			s.Block(s.Origin, msgRuleOfVDC.With(vdcs[at].Name))
		case deletes && rule == nil, !deletes && (rule != nil || at >= 0):
		case deletes:
			warnIfCallerLoses(s, []model.Grant{grant})
			s.MarkForDeletion()
		default:
			createRule(s, grant)
		}
	}
}

// grantsByServer gives the rules that the server makes (true) or deletes (false) along with the plan's steps so far.
func grantsByServer(p *kind.Planning) map[model.Grant]bool {
	grants := map[model.Grant]bool{}
	for _, change := range p.ChangesOf(model.KindGroup, model.KindUser) {
		id := change.Object.StandIn().ID
		for _, edit := range change.Net() {
			switch {
			case edit.Field.Is(model.KeyMayCreate):
				grants[model.CreationGrant(id, p.Site.Zone)] = true
			case edit.Field.Section == model.SectionAdminOf:
				for _, grant := range model.AdminGrants(id, edit.Field.Of[0].StandIn().ID) {
					grants[grant] = !edit.After.IsAbsent()
				}
			}
		}
	}
	before := model.VDCs.All(p.Cloud)
	after := vdcsAfter(p)
	for _, rule := range model.ACLs.All(p.Cloud) {
		makes := func(vdc *model.VDC) bool { return vdc.Makes(rule.Grant) }
		if slices.ContainsFunc(before, makes) && !slices.ContainsFunc(after, makes) {
			grants[rule.Grant] = false
		}
	}
	return grants
}

func createRule(s *kind.Subject, grant model.Grant) {
	if _, isMade := s.Made(s.Ref.Kind, s.Ref.Name); isMade || len(model.ACLs.Called(s.Cloud, s.Ref.Name)) > 0 {
		s.Block(s.Origin, msgRuleLooksAlike.With())
	}
	s.SetObject(&model.ACL{})
	edit, _ := s.RecordEdit(core.Field{Section: model.SectionGrant, Key: model.KeyRule}, grant.Record())
	s.Store(plan.OpCreate, kind.WordEdit(core.KeyName, "", s.Ref.Name), edit)
	isAboutRules := slices.ContainsFunc(strings.Split(grant.Resources, "+"), func(sort string) bool {
		return sort == "ACL" || sort == "USER"
	})
	if grant.Which == model.Everything && isAboutRules && strings.Contains(grant.Rights, "MANAGE") {
		s.Warn(s.Origin, msgGrantsEverything.With())
	}
	s.Commit()
}

// grantOf looks up the names in a block. It is false if one is missing, or unread.
func grantOf(p *kind.Planning, block plan.Block) (grant model.Grant, ok bool) {
	if block.Chosen != nil {
		rule, status := model.ACLs.Get(p.Cloud, *block.Chosen)
		if status != core.Seen {
			return grant, false
		}
		return rule.Grant, true
	}
	s := p.About(model.KindACL, core.Unresolved(block.Name), block.Origin)
	ok = true
	scopeOf := func(text string, one core.Kind) model.Scope {
		scope := model.Scope{Sign: text[:1]}
		named := core.NameOrID{Name: text[1:], Origin: block.Origin}
		if id, err := strconv.ParseUint(named.Name, 10, 31); err == nil {
			named = core.NameOrID{ID: core.ID(id), Origin: block.Origin}
		}
		scope.ID = named.ID
		switch of := scope.KindOf(one); {
		case of == "":
		// The server deletes the rules about an object with it.
		case block.Deletes() && (named.Name == "" || s.Lacks(of, named.Name)):
			ok = ok && named.Name == ""
		default:
			found, isFound := s.Resolve(of, named, idsInRules(p, scope)...)
			scope.ID = found.StandIn().ID
			ok = ok && isFound
		}
		return scope
	}
	var which string
	grant.Resources, which, _ = strings.Cut(block.Get(model.KeyResource).Value.Reveal(), "/")
	grant.Rights = block.Get(model.KeyRights).Value.Reveal()
	grant.Who = scopeOf(block.Get(model.KeyWho).Value.Reveal(), model.KindUser)
	grant.Which = scopeOf(which, model.ACLKinds[grant.Resources])
	zone, isZone := zoneOf(s, block.Get(model.KeyZone))
	grant.Zone = zone
	if zone == model.Everything && grant.Which.Sign == model.SignOne && !isFederated(grant.Resources) {
		s.Block(s.Origin, msgOneObjectInAllZones.With())
	}
	return grant, ok && isZone
}

// idsInRules gives the scope's id if a rule has it already. A rule can outlast its object.
func idsInRules(p *kind.Planning, scope model.Scope) []core.ID {
	has := func(rule *model.ACL) bool { return rule.Grant.Who == scope || rule.Grant.Which == scope }
	if scope.ID > 0 && slices.ContainsFunc(model.ACLs.All(p.Cloud), has) {
		return []core.ID{scope.ID}
	}
	return nil
}

func zoneOf(s *kind.Subject, wish core.Wish[value.Value]) (model.Scope, bool) {
	text := wish.Or(value.Plain(model.SignOne + s.Site.Zone.String())).Reveal()
	if text == model.SignAll {
		return model.Everything, true
	}
	for _, zone := range s.Site.Zones {
		if text[1:] == zone.Name || text[1:] == zone.ID.String() {
			return model.Scope{Sign: model.SignOne, ID: zone.ID}, true
		}
	}
	s.Block(wish.Origin, msgNoSuchZone.With(text[1:]))
	return model.Scope{}, false
}

// warnIfCallerLoses tells a caller who is no admin that some of the grants which go are theirs.
func warnIfCallerLoses(s *kind.Subject, grants []model.Grant) {
	caller := s.Site.Caller
	isCallers := func(grant model.Grant) bool {
		who := grant.Who
		return who == model.Everything || who.Sign == model.SignOne && who.ID == caller.ID ||
			who.Sign == model.SignGroup && slices.Contains(caller.Groups, who.ID)
	}
	if !caller.IsAdmin() && slices.ContainsFunc(grants, isCallers) {
		s.Warn(s.Origin, msgCallerLoses.With(caller.Name))
	}
}

var (
	msgCannotReadRules = core.DefineFinding(core.CodeNotPermitted, "access.cannot-read-rules",
		"%s may not read the ACL rules.", "Run this as a member of the oneadmin group.")
	msgRuleOfVDC = core.DefineFinding(core.CodeServerOwned, "access.rule-of-vdc",
		"the server has made this rule for the VDC %s, which would go on showing an access that is gone.",
		"Change the VDC instead.")
	msgServerDoesOpposite = core.DefineFinding(core.CodeConflict, "access.server-does-opposite",
		"the server does the opposite to this rule when this plan changes a group, its admins or a VDC.",
		"Remove this block, or apply it in a plan of its own afterwards.")
	msgRuleLooksAlike = core.DefineFinding(core.CodeAmbiguousName, "access.rule-looks-alike",
		"another rule reads the same, and is about another object of this name.",
		"Give the two objects names of their own.")
	msgGrantsEverything = core.DefineFinding(core.CodeSideEffect, "access.grants-everything",
		"whoever may manage all users or all rules can give themselves any right.", "")
	msgOneObjectInAllZones = core.DefineFinding(core.CodeInvalidValue, "access.one-object-in-all-zones",
		"a rule for one object cannot hold in all zones.", "Remove zone.")
	msgNoSuchZone = core.DefineFinding(core.CodeNotFound, "access.no-such-zone", "there is no zone %q.",
		"Check the name.")
	msgCallerLoses = core.DefineFinding(core.CodeLocksOut, "access.caller-loses",
		"%s, who runs this plan, loses rights by it, and may be unable to undo that.", "Have an admin run it.")
)
