package spec

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var web = core.Ref{Kind: model.KindVM, ID: 4, Name: `we"b ${x}`}

func TestAnyTextSurvivesTheWayThroughHCL(t *testing.T) {
	awkward := []string{"$", "%", "{", "}", `"`, `\`, "\n", "\r", "\t", "é", "007", "true", "null", "<<E"}
	pieces := rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringN(0, 3, -1))
	rapid.Check(t, func(t *rapid.T) {
		text := value.Composed(strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), ""))
		val := rapid.SampledFrom([]value.Value{value.Plain(text), value.Secret(text)}).Draw(t, "value")
		var draft Draft
		draft.Put(Setting{Object: web, Field: core.Field{Section: core.SectionContext, Key: "A"}, Value: val})
		staged, findings := draft.Request()
		if wouldBeTrimmed := val.IsSecret() && !core.NotExact(text).IsZero(); wouldBeTrimmed != (len(findings) > 0) {
			t.Fatalf("%q gives %+v", text, findings)
		}
		if len(findings) > 0 || val == value.Secret("") {
			return
		}
		saved := File{Name: "saved.hcl", Data: HCL(staged)}
		request, findings := Load([]File{saved}, Access{Getenv: func(string) string { return text }})
		if len(findings) > 0 || request.Blocks[0].Name != web.Name ||
			settingsOf(request.Blocks[0])["context.A"].From(value.Source{}) != val {
			t.Fatalf("%q gives %s, %+v", text, saved.Data, findings)
		}
	})
}

func TestSecretsOfAFileComeFromVariables(t *testing.T) {
	var request plan.Request
	for _, text := range []string{"s3cret-1", "s3cret-1", "s3cret-2"} {
		block := plan.Block{Kind: model.KindVM, Name: "a"}
		block.Set(core.Field{Section: core.SectionContext, Key: "PASSWORD"}, value.Plain(text))
		request.Blocks = append(request.Blocks, block)
	}
	request.MaskSecrets(&core.Site{})
	got := string(HCL(request))
	if strings.Count(got, `env("PASSWORD")`) != 2 || strings.Count(got, `env("PASSWORD_2")`) != 1 ||
		strings.Contains(got, "s3cret") {
		t.Errorf("got\n%s", got)
	}
}

func TestACloneIsLeftAloneByLaterChanges(t *testing.T) {
	var draft Draft
	memory := core.Field{Key: model.KeyMemory}
	cpu := core.Field{Key: model.KeyCPU}
	draft.Put(Setting{Object: web, Field: memory, Value: value.Plain("1")})
	draft.Put(Setting{Object: web, Field: cpu, Value: value.Plain("1")})
	clone := draft.Clone()
	draft.Put(Setting{Object: web, Field: memory, Value: value.Plain("2")})
	draft.Drop(web, cpu)
	val, _ := clone.Get(web, memory)
	if val != value.Plain("1") || clone.Len() != 2 || len(clone.All()) != 2 || draft.Len() != 1 {
		t.Errorf("got %+v and %+v", clone.All(), draft.All())
	}
}
