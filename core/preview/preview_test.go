package preview

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func power(op plan.Op, from, to core.PowerState) plan.Step {
	return plan.Step{
		Op:   op,
		Sets: []plan.Edit{{Field: core.Field{Key: core.KeyState}, Before: from.Value(), After: to.Value()}},
	}
}

func context(key core.Key, before, after value.Value) plan.Edit {
	return plan.Edit{Field: core.Field{Section: core.SectionContext, Key: key}, Before: before, After: after}
}

func TestText(t *testing.T) {
	alice := core.Ref{Kind: model.KindUserQuotas, ID: 5, Name: "alice"}
	plan := &plan.Plan{
		Changes: []plan.Change{
			{Object: core.Ref{Kind: model.KindVM, ID: 12, Name: "web-1"}, Owner: "ops", Steps: []plan.Step{
				power(model.OpPoweroff, model.Running, model.Poweroff),
				{
					Op: model.OpResize,
					Sets: []plan.Edit{
						{
							Field:  core.Field{Key: model.KeyMemory},
							Before: value.Plain("2048"),
							After:  value.Plain("4096"),
						},
					},
				},
				{Op: model.OpUpdateContext, Sets: []plan.Edit{
					context("ROLE", value.Plain("web"), value.Plain("api")),
					context("PASSWORD", value.Secret("old\nlong"), value.Secret("new")),
				}},
				power(model.OpResume, model.Poweroff, model.Running),
			}},
			{Object: alice, Steps: []plan.Step{{Op: model.OpSetQuota, Sets: []plan.Edit{{
				Field:   core.Field{Section: model.FamilyVM, Key: model.KeyRunningVMs},
				Before:  model.DefaultLimit.Value(),
				After:   value.Plain("4"),
				Default: value.Plain("10"),
				Remark:  core.Quote("6 in use"),
			}}}}},
		},
		Findings: []core.Finding{
			{
				Code:     core.CodeQuotaBelowUsage,
				Severity: core.Warning,
				Object:   alice,
				Message:  core.Quote("nothing is stopped, but no more VMs can start."),
			},
		},
	}
	const want = `~ vm web-1 (12, owner ops)                        restarts
    memory            2 GB -> 4 GB
    context.ROLE      "web" -> "api"
    context.PASSWORD  (secret) -> (secret)
    steps             poweroff, resize, update context, resume

~ user_quotas alice (5)
    vm.running_vms    default (10) -> 4           6 in use
    warning quota-below-usage: nothing is stopped, but no more VMs can start.

Plan: 0 to add, 2 to change, 0 to delete. 1 VM restarts.
`
	if got := Of(plan).Text(Unpainted); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLongValuesShowAsDiffs(t *testing.T) {
	encoded := func(text string) value.Value { return value.Plain(base64.StdEncoding.EncodeToString([]byte(text))) }
	for want, edit := range map[string]plan.Edit{
		"| a|-b|+c":                    context("KEYS", value.Plain("a\nb"), value.Plain("a\nc")),
		"removed|-a|-b":                context("KEYS", value.Plain("a\nb"), value.Value{}),
		"decoded from base64|-x|+y":    context("SCRIPT_BASE64", encoded("x\n"), encoded("y\n")),
		`"eA==" "eAo="`:                context("SCRIPT_BASE64", encoded("x"), encoded("x\n")),
		"(secret) (secret)":            context("PASSWORD_BASE64", encoded("x").Concealed(), encoded("y").Concealed()),
		"|+" + strings.Repeat("k", 60): context("KEY", value.Value{}, value.Plain(strings.Repeat("k", 60))),
	} {
		row := rowOf(kinds.Of(model.KindVM), edit, false)
		got := strings.TrimSpace(row.Before+" "+row.After) +
			strings.Join(append([]string{row.Remark}, row.Diff...), "|")
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoControlCharacterGetsThrough(t *testing.T) {
	const hostile = "a\x1b[2J\r\u009b\u202e\x07b"
	object := core.Ref{Kind: model.KindVM, Name: hostile}
	everything := func(core.Ref) bool { return true }
	finding := core.Finding{
		Code:     hostile,
		Severity: core.Blocker,
		Object:   object,
		Origin:   core.Origin{Source: hostile},
		Message:  core.Quote(hostile),
		Remedy:   core.Quote(hostile),
	}
	run := &history.Run{
		Name:     hostile,
		Message:  hostile,
		Attempts: []history.Attempt{{By: history.Actor{User: hostile, From: hostile}}},
		Results: map[core.StepID]history.StepResult{
			0: {Status: history.StepFailed, Message: core.Quote(hostile), Warning: core.Quote(hostile)},
		},
		Plan: &plan.Plan{
			Cloud:    hostile,
			Findings: []core.Finding{finding},
			Changes: []plan.Change{{Object: object, Owner: hostile, Steps: []plan.Step{{
				Op: model.OpGrowDisk, Sets: []plan.Edit{
					{
						Field:  core.Field{Section: model.SectionDisk, Of: []core.Ref{object}},
						Before: value.Plain(hostile),
						Remark: core.Quote(hostile),
					},
					context(hostile, value.Plain(hostile+"\n"+hostile), value.Plain(hostile)),
				},
			}}}},
		},
	}
	for _, text := range []string{
		Of(run.Plan).Text(Unpainted),
		Report(run, everything, Unpainted),
		ReportMarkdown(run, everything),
		Of(run.Plan).Markdown(PlanFacts(run.Plan, hostile)),
		Conclusion(run, Unpainted),
		Faults(run.Plan.Findings, Unpainted),
	} {
		if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) ||
			!strings.Contains(text, `a\x1b[2J\r\u009b\u202e\ab`) {
			t.Errorf("got %q", text)
		}
	}
}

func markupPlan() *plan.Plan {
	const markup = "<script>x</script> | [a](b) @all ``` \"'"
	object := core.Ref{Kind: model.KindVM, ID: 1, Name: markup}
	return &plan.Plan{
		Cloud:    markup,
		Findings: []core.Finding{{Code: markup, Severity: markup, Object: object, Message: core.Quote(markup)}},
		Changes: []plan.Change{{Object: object, Steps: []plan.Step{
			{
				Op:   model.OpUpdateContext,
				Sets: []plan.Edit{context("A", value.Plain(markup), value.Plain("x\n```\n"+markup))},
			},
			power(model.OpPoweroffHard, model.Running, model.Poweroff),
		}}},
	}
}

func TestTextStaysTextInHTML(t *testing.T) {
	var page strings.Builder
	if err := Of(markupPlan()).HTML(&page, PlanFacts(markupPlan(), "")); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"<script":         false,
		"src=":            false,
		"href=":           false,
		"&lt;script&gt;":  true,
		"is stopped hard": true,
	} {
		if strings.Contains(page.String(), text) != want {
			t.Errorf("holds %q: want %t", text, want)
		}
	}
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	text := Of(markupPlan()).Markdown(PlanFacts(markupPlan(), ""))
	prose, block, found := strings.Cut(text, "\n````diff\n")
	if !found || strings.Index(block, "````") != len(block)-len("````\n") {
		t.Fatalf("the block is not fenced:\n%s", text)
	}
	for line := range strings.Lines(prose) {
		outside := regexp.MustCompile("```` .*? ````").ReplaceAllString(line, "")
		if strings.ContainsAny(outside, "<[@") || line[0] == '|' && strings.Count(line, "|") != 5 {
			t.Errorf("live markup in %q", line)
		}
	}
}
