package spec_test

import (
	"reflect"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/spec"
)

func loadTag(expr string, confined bool) (core.Intents, []core.Finding) {
	return spec.Load([]spec.File{{Name: "a.hcl", Data: []byte(`vm "a" { tags = { A = ` + expr + ` } }`)}}, spec.Access{
		Confined: confined, Getenv: func(string) string { return "set" }, ReadFile: func(_, _ string) ([]byte, error) { return make([]byte, 1<<20), nil },
	})
}

func TestAConfinedSpecMeansTheSame(t *testing.T) {
	for _, expr := range []string{
		`4 * (1024 - -1)`, `join("\n", sort(distinct(["b", "a"])))`, `base64encode(env("X"))`, `sensitive("x")`, `"a${upper(env("X"))}"`,
		`replace("a-b", "-", "_")`, `1 < 2 ? "a" : "b"`, `jsonencode({ a = split(",", "b,c") })`,
	} {
		want, _ := loadTag(expr, false)
		if got, faults := loadTag(expr, true); len(faults) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v %v, want %v", expr, got, faults, want)
		}
	}
}

func TestAConfinedSpecCannotAskForMuchMemory(t *testing.T) {
	long := `"` + strings.Repeat("x", 100_000) + `"`
	for _, expr := range []string{
		`[for a in [1] : a]`, `"%{for a in [1]}x%{endfor}"`, `format("%999999999s", "")`, `"a${1e9999999}"`, `"a${1e-9999999}"`, `"a${"1e9999999" * 1}"`,
		`"a${-"1e9999999"}"`, `"a${max("1e9999999")}"`, `["a"]["1e9999999"]`,
		`replace(` + long + `, "x", ` + long + `)`, `join(` + long + `, split("", ` + long + `))`, `distinct(split("", ` + long + `))`,
		strings.Repeat("jsonencode(", 40) + `"\\"` + strings.Repeat(")", 40), `"` + strings.Repeat(`${filebase64("a")}`, 200) + `"`,
	} {
		if _, faults := loadTag(expr, true); len(faults) == 0 || !strings.Contains(faults[0].Message, "an uploaded spec") {
			t.Errorf("%.60s: %.300v", expr, faults)
		}
	}
}
