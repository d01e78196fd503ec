package preview

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"oneplan/core"
	"oneplan/core/kinds"
	"oneplan/core/model"
)

func power(op core.Op, from, to core.PowerState) core.Step {
	return core.Step{
		Op:   op,
		Sets: []core.Edit{{Field: core.Field{Key: core.KeyState}, Before: from.Value(), After: to.Value()}},
	}
}

func context(key core.Key, before, after core.Value) core.Edit {
	return core.Edit{Field: core.Field{Section: core.SectionContext, Key: key}, Before: before, After: after}
}

func TestText(t *testing.T) {
	alice := core.Ref{Kind: model.KindUserQuotas, ID: 5, Name: "alice"}
	plan := &core.Plan{
		Changes: []core.Change{
			{Object: core.Ref{Kind: model.KindVM, ID: 12, Name: "web-1"}, Owner: "ops", Steps: []core.Step{
				power(core.OpPoweroff, core.Running, core.Poweroff),
				{
					Op: core.OpResize,
					Sets: []core.Edit{
						{
							Field:  core.Field{Key: model.KeyMemory},
							Before: core.Plain("2048"),
							After:  core.Plain("4096"),
						},
					},
				},
				{Op: core.OpUpdateContext, Sets: []core.Edit{
					context("ROLE", core.Plain("web"), core.Plain("api")),
					context("PASSWORD", core.Secret("old\nlong"), core.Secret("new")),
				}},
				power(core.OpResume, core.Poweroff, core.Running),
			}},
			{Object: alice, Steps: []core.Step{{Op: core.OpSetQuota, Sets: []core.Edit{{
				Field:   core.Field{Section: model.FamilyVM, Key: model.KeyRunningVMs},
				Before:  model.DefaultLimit.Value(),
				After:   core.Plain("4"),
				Default: core.Plain("10"),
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
	encoded := func(text string) core.Value { return core.Plain(base64.StdEncoding.EncodeToString([]byte(text))) }
	for want, edit := range map[string]core.Edit{
		"| a|-b|+c":                    context("KEYS", core.Plain("a\nb"), core.Plain("a\nc")),
		"removed|-a|-b":                context("KEYS", core.Plain("a\nb"), core.Value{}),
		"decoded from base64|-x|+y":    context("SCRIPT_BASE64", encoded("x\n"), encoded("y\n")),
		`"eA==" "eAo="`:                context("SCRIPT_BASE64", encoded("x"), encoded("x\n")),
		"(secret) (secret)":            context("PASSWORD_BASE64", encoded("x").Concealed(), encoded("y").Concealed()),
		"|+" + strings.Repeat("k", 60): context("KEY", core.Value{}, core.Plain(strings.Repeat("k", 60))),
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
	run := &core.Run{
		Name:     hostile,
		Message:  hostile,
		Attempts: []core.Attempt{{By: core.Actor{User: hostile, From: hostile}}},
		Results: map[core.StepID]core.StepResult{
			0: {Status: core.StepFailed, Message: core.Quote(hostile), Warning: core.Quote(hostile)},
		},
		Plan: &core.Plan{
			Cloud:    hostile,
			Findings: []core.Finding{finding},
			Changes: []core.Change{{Object: object, Owner: hostile, Steps: []core.Step{{
				Op: core.OpGrowDisk, Sets: []core.Edit{
					{
						Field:  core.Field{Section: model.SectionDisk, Of: []core.Ref{object}},
						Before: core.Plain(hostile),
						Remark: core.Quote(hostile),
					},
					context(hostile, core.Plain(hostile+"\n"+hostile), core.Plain(hostile)),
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

func markupPlan() *core.Plan {
	const markup = "<script>x</script> | [a](b) @all ``` \"'"
	object := core.Ref{Kind: model.KindVM, ID: 1, Name: markup}
	return &core.Plan{
		Cloud:    markup,
		Findings: []core.Finding{{Code: markup, Severity: markup, Object: object, Message: core.Quote(markup)}},
		Changes: []core.Change{{Object: object, Steps: []core.Step{
			{
				Op:   core.OpUpdateContext,
				Sets: []core.Edit{context("A", core.Plain(markup), core.Plain("x\n```\n"+markup))},
			},
			power(core.OpPoweroffHard, core.Running, core.Poweroff),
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
