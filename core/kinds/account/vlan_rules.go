package account

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

var vlanRulesSince = core.Version{7, 4, 0}

var vlanRules = kind.Field{
	Name: string(model.KeyVLANRule),
	Type: kind.Records{
		Fields: []kind.Field{
			{Name: string(model.KeyVLANRange), Type: numberRanges, Doc: "Required. The VLAN ids."},
			{
				Name: string(model.KeyVLANScope),
				Type: kind.OneOf("vlan_id", "outer_vlan_id", "cvlan", "vlan_tagged_id", "any"),
				Doc:  "Required. The attribute of a network that may have those ids.",
			},
			{
				Name: string(model.KeyVLANTemplates),
				Type: numberRanges,
				Doc:  "The ids of the network templates that the rule is for. The default is all.",
			},
		},
		Extra:    &kind.Extra{},
		Complete: completeVLANRule,
	},
	Write: kind.Ops(model.OpSetVLANRules),
	Doc: "The VLAN ids that its users may give to networks, from OpenNebula 7.4 on. A block that has any rule gives " +
		"all of them, and `vlan_rule {}` gives none.",
}

var rangesForm = regexp.MustCompile(`^\d{1,9}(-\d{1,9})?(,\d{1,9}(-\d{1,9})?)*$`)

var numberRanges = kind.Scalar{
	Doc:    "numbers, such as `\"7,100-199\"`",
	Quoted: true,
	Parse: func(literal kind.Literal) (value.Value, *kind.SpecError) {
		text := strings.ReplaceAll(literal.Text, " ", "")
		if !rangesForm.MatchString(text) {
			return value.Value{}, kind.CannotBe(literal).Fix(`Give numbers and ranges, such as "7,100-199".`)
		}
		return value.Plain(text), nil
	},
}

func completeVLANRule(rule value.Record) (value.Record, *kind.SpecError) {
	if rule[model.KeyVLANRange] == "" || rule[model.KeyVLANScope] == "" {
		return nil, kind.SpecErrorf("lacks its id or its scope").Fix("Give both.")
	}
	return rule, nil
}

func checkVLANRules(s *kind.Subject) {
	wish := s.Want.Get(model.KeyVLANRule)
	if !wish.Value.IsAbsent() && !s.Site.Version.AtLeast(vlanRulesSince) {
		s.Block(wish.Origin, msgVLANRulesTooNew.With(vlanRulesSince, s.Site.Version))
	}
}

// withoutRulesForTemplates leaves out the rules that have the ids of network templates, which no export holds.
func withoutRulesForTemplates(e *kind.Exported) {
	wish := e.Block.Get(model.KeyVLANRule)
	rules := slices.DeleteFunc(wish.Value.AsWritten(), func(rule value.Record) bool {
		if rule[model.KeyVLANTemplates] != "" {
			e.Comment("The VLAN rule for the ids %s is left out, because it has the ids of network templates: %s.",
				rule[model.KeyVLANRange], rule[model.KeyVLANTemplates])
		}
		return rule[model.KeyVLANTemplates] != ""
	})
	if wish.Given {
		e.Block.Set(core.Field{Key: model.KeyVLANRule}, value.WrittenRecords(rules))
	}
}

// withoutVLANRules leaves out what release 0.2 did not observe.
func withoutVLANRules(fact history.Fact) history.Fact {
	if fact.Is(model.KeyVLANRule) {
		return history.Fact{}
	}
	return fact
}

var msgVLANRulesTooNew = core.DefineFinding(core.CodeServerTooOld, "account.vlan-rules-too-new",
	"groups have VLAN rules from OpenNebula %s on; this server runs %s.", "Remove the vlan_rule blocks.")
