package spec

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"oneplan/core"
)

var web = core.Ref{Kind: core.KindVM, ID: 4, Name: `we"b ${x}`}

func TestAnyTextSurvivesTheWayThroughHCL(t *testing.T) {
	pieces := rapid.OneOf(rapid.SampledFrom([]string{"$", "%", "{", "}", `"`, `\`, "\n", "\r", "\t", "é", "007", "true", "null", "<<E"}), rapid.StringN(0, 3, -1))
	rapid.Check(t, func(t *rapid.T) {
		text := core.Composed(strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), ""))
		value := rapid.SampledFrom([]core.Value{core.Plain(text), core.Secret(text)}).Draw(t, "value")
		var draft Draft
		draft.Put(Setting{web, core.Field{Section: core.SectionContext, Key: "A"}, value})
		intents, findings := draft.Intents(nil)
		if value.IsSecret() && core.NotExact(text) != "" {
			if len(findings) == 0 {
				t.Fatalf("the secret %q would be trimmed, and is accepted", text)
			}
			return
		}
		if len(findings) > 0 || len(intents.VMs) != 1 || intents.VMs[0].Name != web.Name || len(intents.VMs[0].Context) != 1 || intents.VMs[0].Context["A"].Value != value {
			t.Fatalf("%q gives %+v, %+v", text, intents, findings)
		}
	})
}

func TestSecretsOfAFileComeFromVariables(t *testing.T) {
	var draft Draft
	for id, text := range []string{"s3cret-1", "s3cret-1", "s3cret-2"} {
		draft.Put(Setting{core.Ref{Kind: core.KindVM, ID: core.ID(id), Name: "a"}, core.Field{Section: core.SectionContext, Key: "PASSWORD"}, core.Plain(text)})
	}
	if got := string(draft.HCL()); strings.Count(got, `env("PASSWORD")`) != 2 || strings.Count(got, `env("PASSWORD_2")`) != 1 || strings.Contains(got, "s3cret") {
		t.Errorf("got\n%s", got)
	}
}

func TestACloneIsLeftAloneByLaterChanges(t *testing.T) {
	var draft Draft
	memory, cpu := core.Field{Key: core.KeyMemory}, core.Field{Key: core.KeyCPU}
	draft.Put(Setting{web, memory, core.Plain("1")})
	draft.Put(Setting{web, cpu, core.Plain("1")})
	clone := draft.Clone()
	draft.Put(Setting{web, memory, core.Plain("2")})
	draft.Drop(web, cpu)
	if value, _ := clone.Get(web, memory); value != core.Plain("1") || clone.Len() != 2 || len(clone.All()) != 2 || draft.Len() != 1 {
		t.Errorf("got %+v and %+v", clone.All(), draft.All())
	}
}
