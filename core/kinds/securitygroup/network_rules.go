package securitygroup

import (
	"errors"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/network"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var ruleList = kind.Records{
	Fields:   ruleFields,
	Extra:    &kind.Extra{},
	Refers:   map[core.Key]core.Kind{model.KeyNetworkID: model.KindNetwork},
	Complete: completeRule,
	Spelled:  []core.Key{model.KeyRuleType},
}

// NetworkRules is the table of a security group once the plan's networks are made. A network can name a group whose
// rules name that network, so such rules are a change of their own. No spec has a block for it.
var NetworkRules = &kind.Def{
	Kind: model.KindNetworkRules,
	Fields: []kind.Field{
		{Name: string(model.KeyRule), Type: ruleList, Write: kind.Ops(plan.OpUpdate)},
		{Name: string(model.KeyNewAddresses), Type: kind.Word, Write: kind.Ops(model.OpResendRules)},
	},
	Rules: kind.Rules{Plan: planNetworkRules, Validate: validateNetworkRules},
}

// lateRules is what the planning of security groups leaves for NetworkRules.
type lateRules struct {
	// networkBlocks holds the names of the request's blocks for networks.
	networkBlocks map[string]bool
	waiting       []*kind.Subject
}

func lateRulesOf(p *kind.Planning) *lateRules {
	return kind.Shared(p, func(*kind.Planning) *lateRules { return &lateRules{networkBlocks: map[string]bool{}} })
}

func noteNetworkBlocks(p *kind.Planning, request plan.Request) plan.Request {
	for _, block := range request.Blocks {
		if block.Kind == model.KindNetwork && !block.Deletes() {
			lateRulesOf(p).networkBlocks[block.Name] = true
		}
	}
	return request
}

// ruleEdits gives the edit of the rules, unless that has to wait for a network.
func ruleEdits(s *kind.Subject) []plan.Edit {
	late := lateRulesOf(s.Planning)
	namesBlock := func(rule value.Record) bool { return late.networkBlocks[core.BareName(rule[model.KeyNetwork])] }
	if slices.ContainsFunc(s.Want.Get(model.KeyRule).Value.Records(), namesBlock) {
		late.waiting = append(late.waiting, s)
		return nil
	}
	return resolvedRuleEdits(s)
}

// resolvedRuleEdits looks up the networks of the wanted rules. The server would store a rule for one that is not there,
// and give it to no VM.
func resolvedRuleEdits(s *kind.Subject) []plan.Edit {
	wish := s.Want.Get(model.KeyRule)
	edit := plan.Edit{Field: core.Field{Key: model.KeyRule}, Before: groupOf(s.Object).Rules}
	if !wish.Given || wish.Value.Equal(edit.Before) {
		return nil
	}
	rules := wish.Value.AsWritten()
	var networks []core.Ref
	for _, rule := range rules {
		if rule[model.KeyNetwork]+rule[model.KeyNetworkID] == "" {
			continue
		}
		id := core.ID(core.ParseNumber(rule[model.KeyNetworkID]))
		named, isFound := s.Resolve(model.KindNetwork,
			core.NameOrID{Name: rule[model.KeyNetwork], ID: id, Origin: wish.Origin})
		if !isFound {
			return nil
		}
		delete(rule, model.KeyNetwork)
		rule[model.KeyNetworkID] = named.StandIn().ID.String()
		if !slices.Contains(networks, named) {
			networks = append(networks, named)
		}
	}
	if edit.After = value.WrittenRecords(rules); edit.After.Equal(edit.Before) {
		return nil
	}
	if networks != nil {
		edit.Mentions = map[core.Key][]core.Ref{model.KeyNetworkID: networks}
	}
	return []plan.Edit{edit}
}

// lateSubject gives the subject of a group's later change.
func lateSubject(p *kind.Planning, group core.Ref, object core.Object, origin core.Origin) *kind.Subject {
	s := p.About(model.KindNetworkRules, group.StandIn(), origin)
	s.After = []core.StepID{p.Planned(group).Last}
	s.Ref = group
	s.Ref.Kind = model.KindNetworkRules
	s.Object = object
	return s
}

func planNetworkRules(p *kind.Planning, _ []plan.Block) {
	subjects := map[core.ID]*kind.Subject{}
	for _, main := range lateRulesOf(p).waiting {
		s := lateSubject(p, main.Ref, main.Object, main.Origin)
		s.Store(plan.OpUpdate, resolvedRuleEdits(main)...)
		if group := groupOf(s.Object); len(s.Steps) > 0 && len(group.VMs) > 0 {
			s.AwaitLast(plan.AwaitSettled, pushTimeout)
			network.TellOfNewRules(s, s.Origin, group)
		}
		subjects[main.Ref.StandIn().ID] = s
	}
	for _, change := range p.ChangesOf(model.KindNetwork) {
		if change.Creates() || !slices.ContainsFunc(change.Net(), changesAddresses) ||
			!p.HasAll(model.KindSecurityGroup) {
			continue
		}
		for _, group := range kind.AllForeseen(p, model.SecurityGroups) {
			ref := p.RefTo(model.KindSecurityGroup, group.ID)
			namesIt := func(rule value.Record) bool { return rule[model.KeyNetworkID] == change.Object.ID.String() }
			if len(group.VMs) == 0 || p.ToDelete(ref) != nil || !slices.ContainsFunc(group.Rules.Records(), namesIt) {
				continue
			}
			if subjects[group.ID] == nil {
				subjects[group.ID] = lateSubject(p, ref, group, core.Origin{})
			}
			resend(subjects[group.ID], change)
		}
	}
	for _, s := range core.Sorted(subjects) {
		if !s.IsLeftOut() {
			s.Commit()
		}
	}
}

// changesAddresses reports whether an edit of a network changes which addresses a rule for that network stands for.
func changesAddresses(edit plan.Edit) bool {
	before := edit.Before.Record()
	after := edit.After.Record()
	isResized := before[model.KeySize] != after[model.KeySize]
	return edit.Field.Is(model.KeyReservedSize) || edit.Field.Section == model.SectionRanges && isResized
}

// resend has the rules sent after a network's change. A VM holds the addresses that the network had when it last got
// the rules.
func resend(s *kind.Subject, of plan.Change) {
	s.After = append(s.After, of.Last())
	if len(s.Steps) == 0 {
		s.Store(model.OpResendRules, kind.WordEdit(model.KeyNewAddresses, "", of.Object.Name))
		s.AwaitLast(plan.AwaitRest, pushTimeout)
		network.TellOfNewRules(s, s.Origin, groupOf(s.Object))
		s.WarnUnlessAdmin()
	}
}

func validateNetworkRules(change plan.Change) error {
	step := change.Steps[0]
	if len(change.Steps) > 1 || len(step.Expects) > 0 || step.Guest != nil || step.When != plan.OnSuccess {
		return errors.New("it is no plain writing or sending of rules")
	}
	return nil
}

// portable names the networks of the rules. A group without rules says so, which lets it be created.
func portable(l kind.Listed, e *kind.Exported) {
	field := core.Field{Key: model.KeyRule}
	var rules []value.Record
	for _, rule := range e.Block.Get(model.KeyRule).Value.AsWritten() {
		name := l.Cloud.Pool(model.KindNetwork).NameOf(core.ID(core.ParseNumber(rule[model.KeyNetworkID])))
		switch {
		case rule[model.KeyNetworkID] == "":
		case strings.Contains(name, "#"):
			e.Comment("This rule is left out, because its network cannot be found: %s.",
				ruleList.Line(rule.WithoutSpellings()))
			continue
		default:
			rule[model.KeyNetwork] = name
			delete(rule, model.KeyNetworkID)
		}
		rules = append(rules, rule)
	}
	if rules != nil || groupOf(l.Object).Rules.IsAbsent() || e.Block.Get(model.KeyRule).Given {
		e.Block.Set(field, value.WrittenRecords(rules))
	}
}
