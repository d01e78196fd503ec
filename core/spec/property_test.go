package spec

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed; -rapid.seed and -rapid.checks on the command line still win.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "20261231") != nil || flag.Set("rapid.checks", "2000") != nil {
		panic("rapid has no such flags")
	}
	os.Exit(m.Run())
}

func checkFindings(t *rapid.T, text string) {
	_, findings := load(text)
	for _, f := range findings {
		if f.Origin.Source == "" || f.Message.IsZero() || f.Remedy.IsZero() ||
			strings.Contains(strings.ToLower(fmt.Sprint(f.Message, f.Remedy)), "s3cret") {
			t.Fatalf("%q gives %+v", text, f)
		}
	}
}

func TestNoDamageMakesTheReaderPanic(t *testing.T) {
	words := regexp.MustCompile(`\w+|\s+|.`).FindAllString(everyKind, -1)
	pieces := append(slices.Clone(words), "${", "%{", "<<EOT\n", "/*", "\\", "\xff", "\x00", "\u201c", "...", "null",
		`env("PW")`)
	rapid.Check(t, func(t *rapid.T) {
		damaged := slices.Clone(words)
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			at := int(rapid.Uint32().Draw(t, "at") % uint32(len(damaged)))
			damaged = slices.Replace(damaged, at, at+rapid.IntRange(0, 1).Draw(t, "drop"),
				rapid.SampledFrom(pieces).Draw(t, "piece"))
		}
		checkFindings(t, strings.Join(damaged, ""))
	})
}

// expression draws from all that HCL can compute, with no regard for types.
func expression(t *rapid.T, depth int) string {
	forms := []string{
		`null`, `true`, `0`, `-1`, `1.5`, `1e400`, `1/0`, `""`, `"4GB"`, `"%v %9d"`, `x`, `[]`, `{}`, `env("PW")`,
		`file("boot.sh")`,
	}
	if depth > 0 && rapid.IntRange(0, 3).Draw(t, "nested") > 0 {
		forms = []string{
			`[@, @]`, `{ A = @, add = @ }`, `{ (@) = @ }`, `(@)`, `"a${@}"`, `"${@}"`, `(@) ? (@) : (@)`, `(@) * (@)`,
			`(@) % (@)`, `(@)[@]`, `(@).A`, `(@)[*]`,
			`[for v in (@) : v]`, `{ for k, v in (@) : k => v }`, `sensitive(@)`, `env(@)`, `file(@)`,
			`base64encode(@)`, `format(@, @)`, `merge(@, @)`,
			`join(@, @)`, `lookup(@, @, @)`, `keys(@)`, `element(@, @)`, `substr(@, @, @)`, `flatten(@)`, `max((@)...)`,
			`env((@)...)`, `jsonencode(@)`,
		}
	}
	return regexp.MustCompile("@").ReplaceAllStringFunc(rapid.SampledFrom(forms).Draw(t, "form"), func(string) string {
		return expression(t, depth-1)
	})
}

func TestNoExpressionMakesTheReaderPanicOrLeak(t *testing.T) {
	places := []string{
		inVM("memory = @"), inVM("id = @"), inVM("desired_state = @"), inVM("context = @"), inVM("context = { A = @ }"),
		inVM("os = @"),
		"cluster \"a\" {\nnetworks = @\n}", "host \"a\" {\nreserved_cpu = @\n}",
		"user_quotas \"a\" {\nvm { clusters = @ }\n}", "user_quotas \"a\" {\nvm { cpu = @ }\n}",
	}
	rapid.Check(t, func(t *rapid.T) {
		checkFindings(t, strings.Replace(rapid.SampledFrom(places).Draw(t, "place"), "@", expression(t, 3), 1))
	})
}
