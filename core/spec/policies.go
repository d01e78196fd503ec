package spec

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/policy"
)

// policyBlock is a policy with its expressions. when and message are nil if it has none.
type policyBlock struct {
	policy.Policy
	in            *decoder
	when, message hclsyntax.Expression
}

// AskPolicies reads files of policies, and answers the questions. As for Load, files from people go through package
// specworker. A policy reaches no file and no environment variable.
func AskPolicies(files []policy.File, questions []policy.Question, maxBlocks int) (reply policy.Reply) {
	l := newLoading(Access{MaxBlocks: maxBlocks})
	functions := maps.Clone(dataFunctions)
	functions["open_to_all"] = openToAll
	names := newNamespace()
	for _, file := range files {
		d := l.open(names, File{Name: file.Name, Data: []byte(file.Text)})
		d.scope.Functions = functions
		d.declare()
		names.files = append(names.files, d)
	}
	names.globals.Variables["var"] = cty.EmptyObjectVal
	names.setLocals()
	var blocks []*policyBlock
	for _, d := range names.files {
		s := newSchema("a file of policies")
		s.isTopLevel = true
		s.blocks[blockLocals] = func(*hclsyntax.Block) {}
		s.blocks[blockPolicy] = func(written *hclsyntax.Block) { blocks = append(blocks, d.policy(written, blocks)) }
		for body := range d.bodies {
			d.walk(body, s)
		}
		reply.Faults = append(reply.Faults, core.InOrderOfPlace(d.findings)...)
	}
	if reply.Faults != nil {
		return reply
	}
	for _, block := range blocks {
		reply.Policies = append(reply.Policies, block.Policy)
	}
	reply.Answers = answerAll(blocks, questions)
	return reply
}

const blockPolicy = "policy"

func (d *decoder) policy(written *hclsyntax.Block, earlier []*policyBlock) *policyBlock {
	p := &policyBlock{in: d}
	p.Origin = d.at(written.TypeRange)
	p.Name, _ = d.label(written)
	faults := d.failures
	var expressions []attribute
	s := newSchema("a policy block")
	s.attributes["description"] = func(attribute) {}
	s.attributes["kind"] = func(a attribute) {
		name, _ := d.value(a, kind.OneOf(kinds.All.Names()...))
		p.Kind = core.Kind(name.Reveal())
	}
	s.attributes["when"] = func(a attribute) {
		p.when = a.expr
		expressions = append(expressions, a)
	}
	for name, has := range map[string]*bool{"deny": &p.Denies, "warn": &p.Warns} {
		s.attributes[name] = func(a attribute) {
			*has = true
			p.message = a.expr
			expressions = append(expressions, a)
		}
	}
	s.attributes["approvals"] = func(a attribute) {
		count, _ := d.value(a, kind.Whole(1))
		p.Approvals = int(core.ParseNumber(count.Reveal()))
	}
	s.attributes["approvers"] = func(a attribute) {
		group, _ := d.value(a, kind.Word)
		p.Approvers = group.Reveal()
	}
	s.attributes["during"] = func(a attribute) { p.During = d.period(a) }
	d.walk(written.Body, s)

	at := slices.IndexFunc(earlier, func(other *policyBlock) bool { return other.Name == p.Name })
	switch {
	case d.failures > faults:
		return p
	case at >= 0:
		d.invalid(p.Origin, declaredTwice("the policy "+p.Name, earlier[at].Origin))
	case p.Denies && (p.Warns || p.Approvals > 0 || p.During != nil):
		d.invalid(p.Origin, kind.SpecErrorf("a policy that denies can say nothing else.").Fix("Write two policies."))
	case p.Approvers != "" && p.Approvals == 0:
		d.invalid(p.Origin, kind.SpecErrorf("approvers needs approvals.").Fix("Add approvals = 1."))
	case p.message == nil && p.Approvals == 0 && p.During == nil:
		d.invalid(p.Origin, kind.SpecErrorf("this policy says nothing.").
			Fix("Give it deny, warn, approvals or during."))
	}
	for _, a := range expressions {
		p.noteReads(a)
	}
	return p
}

func (d *decoder) period(a attribute) *policy.Period {
	period := &policy.Period{TimeZone: "UTC"}
	for _, entry := range d.entries(a, `days = ["tue"], from = "22:00", until = "05:00"`) {
		key := entry.name
		entry.name = a.name + "." + key
		switch key {
		case "days":
			for _, day := range d.each(entry, kind.OneOf(model.Weekdays...)) {
				period.Days = append(period.Days, time.Weekday(slices.Index(model.Weekdays, day)))
			}
			if period.Days == nil {
				d.invalid(entry.origin, kind.SpecErrorf("%s names no day.", entry.name).
					Fix("For all days, leave it out."))
			}
		case "from":
			period.From = d.minuteOfDay(entry)
		case "until":
			period.Until = d.minuteOfDay(entry)
		case "time_zone":
			name, _ := d.value(entry, kind.Word)
			period.TimeZone = name.Reveal()
			if _, err := time.LoadLocation(period.TimeZone); err != nil || period.TimeZone == "Local" {
				d.invalid(entry.origin, kind.SpecErrorf("there is no time zone %.60q.", period.TimeZone).
					Fix(`Give one such as "Europe/Madrid".`))
			}
		default:
			d.invalid(entry.origin, kind.SpecErrorf("there is no %q in %s.", key, a.name).
				Fix("It can hold days, from, until and time_zone."))
		}
	}
	return period
}

func (d *decoder) minuteOfDay(a attribute) int {
	text, _ := d.value(a, kind.Matching(`([01]?\d|2[0-3]):[0-5]\d`, "a time of day", "22:00"))
	hours, minutes, _ := strings.Cut(text.Reveal(), ":")
	return int(core.ParseNumber(hours)*60 + core.ParseNumber(minutes))
}
