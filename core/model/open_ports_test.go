package model

import (
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/value"
)

func TestWhichRulesOpenAPortToAll(t *testing.T) {
	for text, want := range map[string]bool{
		"protocol=tcp range=22":                                      true,
		"protocol=tcp range=80,20:25":                                true,
		"protocol=all":                                               true,
		"protocol=tcp cidr=0.0.0.0/0":                                true,
		"protocol=tcp cidr=::/0":                                     true,
		"protocol=tcp ip=0.0.0.0 size=4294967296":                    true,
		"protocol=tcp cidr=0.0.0.0/1; protocol=all cidr=128.0.0.0/1": true,
		"protocol=tcp cidr=0.0.0.0/1":                                false,
		"protocol=tcp cidr=10.0.0.0/8":                               false,
		"protocol=tcp network_id=3":                                  false,
		"protocol=tcp range=23:80,220":                               false,
		"protocol=icmp":                                              false,
		"protocol=all rule_type=outbound":                            false,
	} {
		var rules []value.Record
		for written := range strings.SplitSeq(text, ";") {
			rule := value.Record{KeyRuleType: "inbound"}
			for pair := range strings.FieldsSeq(written) {
				key, given, _ := strings.Cut(pair, "=")
				rule[core.Key(key)] = given
			}
			rules = append(rules, rule)
		}
		if got := IsOpenToAll(rules, 22); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}
