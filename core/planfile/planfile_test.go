package planfile

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"oneplan/core/plan"
	"oneplan/core/preview"
)

// TestMain fixes the seed; -rapid.seed and -rapid.checks on the command line still win.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "20261231") != nil || flag.Set("rapid.checks", "1000") != nil {
		panic("rapid has no such flags")
	}
	os.Exit(m.Run())
}

// frozen gives the plan file of that format, as the release that introduced it wrote one.
func frozen(t *testing.T, version int) string {
	t.Helper()
	data, err := os.ReadFile(fmt.Sprintf("testdata/format%d.json", version))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryFormatStillOpens(t *testing.T) {
	for version := 1; version <= Version; version++ {
		plan, _, err := Decode([]byte(frozen(t, version)))
		if err != nil {
			t.Fatal(err)
		}
		got := preview.Of(plan).Totals.String()
		want := "2 to add, 6 to change, 0 to delete. 1 VM restarts."
		if !strings.HasPrefix(got, want) {
			t.Errorf("format %d: got %s", version, got)
		}
		if again, err := Encode(plan); version == Version && (err != nil || string(again) != frozen(t, version)) {
			t.Errorf("the format has changed, so it needs a new version: %v\n%s", err, again)
		}
	}
}

func TestAFileSurvivesEditorsAndJQ(t *testing.T) {
	text := frozen(t, Version)
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(tree)
	_, want, _ := Decode([]byte(text))
	for name, variant := range map[string]string{
		"BOM":                "\ufeff" + text,
		"CRLF":               strings.ReplaceAll(text, "\n", "\r\n"),
		"compact and sorted": string(sorted),
	} {
		if _, digest, err := Decode([]byte(variant)); err != nil || digest != want {
			t.Errorf("%s: %s, %v", name, digest, err)
		}
	}
}

func TestDamagedFilesAreRefusedWithTheReason(t *testing.T) {
	text := frozen(t, Version)
	for want, damaged := range map[string]string{
		"does not match its digest": strings.Replace(text, `"4096"`, `"8192"`, 1),
		"cut short":                 text[:len(text)/2],
		"is empty":                  " \n",
		"format 4, from a newer": strings.Replace(text, `"format_version": 3`, `"format_version": 4, "new": true`,
			1),
		"plan --out writes those":  `{"changes": []}`,
		"line 3 is not JSON":       "{\n\n<<<<<<< HEAD",
		"cannot be a JSON string":  `{"format_version": "1"}`,
		"more text after":          text + text,
		`unknown field "approved"`: strings.Replace(text, `"digest"`, `"approved": true, "digest"`, 1),
		"nested too deep":          strings.Repeat("[", 1_000_000),
		"larger than 64 MB":        strings.Repeat(" ", MaxSize+1),
	} {
		if _, _, err := Decode([]byte(damaged)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// withDigest makes a file of a plan's JSON, as a forger would.
func withDigest(plan []byte) []byte {
	digest, _ := digestOf(plan)
	return fmt.Appendf(nil, `{"format_version": 2, "digest": %q, "plan": %s}`, digest, plan)
}

func compactPlan(t *testing.T) []byte {
	t.Helper()
	var outer file[json.RawMessage]
	var compact bytes.Buffer
	if json.Unmarshal([]byte(frozen(t, Version)), &outer) != nil || json.Compact(&compact, outer.Plan) != nil {
		t.Fatal("the frozen file is not JSON")
	}
	return compact.Bytes()
}

func forge(t *testing.T, old, forged string) (*plan.Plan, error) {
	t.Helper()
	if !bytes.Contains(compactPlan(t), []byte(old)) {
		t.Fatalf("the plan lacks %s", old)
	}
	plan, _, err := Decode(withDigest(bytes.Replace(compactPlan(t), []byte(old), []byte(forged), 1)))
	return plan, err
}

func TestStepsCannotDoMoreThanTheyShow(t *testing.T) {
	for _, swap := range [][2]string{
		{`"op":"poweroff"`, `"op":"terminate"`},
		{`"op":"resume"`, `"op":"poweroff-hard"`},
		{`"op":"resize"`, `"op":"update tags"`},
		{`"after":"4096"`, `"after":"4G"`},
		{`"after":"12"`, `"after":"12 or so"`},
		{`"key":"ROLE"`, `"key":"A><B"`},
		{`"key":"ROLE"`, `"key":"PASSWORD"`},
		{`"after":"api"`, `"after":"x@^_^@EVIL=1"`},
		{`"after":"api"`, `"after":"$USER[TEMPLATE]"`},
		{`"when":"always"`, `"when":"on-success"`},
		{`"when":"on-success"`, `"when":"on-timeout"`},
		{`"await":"settled"`, `"await":"stored"`},
		{
			`"names":{"zone":0,"kind":"cluster","id":-1,"name":"blue"`,
			`"names":{"zone":0,"kind":"cluster","id":-1,"name":"red"`,
		},
		{`"id":0,"name":"0"`, `"id":1,"name":"0"`},
		{`"changes":`, `"undoes":"abc","changes":`},
		{`"after":[`, `"after":[999,`},
		{`"kind":"group_quotas"`, `"kind":"user"`},
	} {
		if _, err := forge(t, swap[0], swap[1]); !strings.Contains(fmt.Sprint(err), "oneplan would not make") {
			t.Errorf("%s: got %v", swap[1], err)
		}
	}
}

func TestMaskingComesFromTheSteps(t *testing.T) {
	plan, err := forge(t, `"key":"ROLE"},"before":"web"`, `"key":"DB_TOKEN"},"before":"s3cret"`)
	if err != nil {
		t.Fatal(err)
	}
	text := preview.Of(plan).Text(preview.Unpainted)
	if strings.Contains(text, "s3cret") || !strings.Contains(text, "DB_TOKEN") {
		t.Errorf("got\n%s", text)
	}
}

// mutate replaces, drops or repeats one part of a JSON tree.
func mutate(t *rapid.T, tree any, depth int) any {
	switch node := tree.(type) {
	case map[string]any:
		if depth > 0 && len(node) > 0 {
			keys := slices.Sorted(maps.Keys(node))
			// Most of a plan is below these.
			keys = append(keys, slices.Repeat(slices.DeleteFunc(slices.Clone(keys), func(k string) bool {
				return k != "changes" && k != "steps" && k != "sets"
			}), 8)...)
			key := rapid.SampledFrom(keys).Draw(t, "key")
			node[key] = mutate(t, node[key], depth-1)
			return node
		}
	case []any:
		if len(node) > 0 {
			at := rapid.IntRange(0, len(node)-1).Draw(t, "at")
			if depth > 0 {
				node[at] = mutate(t, node[at], depth-1)
				return node
			}
			return rapid.SampledFrom([][]any{
				slices.Delete(slices.Clone(node), at, at+1),
				append(node, node[at]),
				{nil},
			}).Draw(t, "list")
		}
	}
	return rapid.SampledFrom([]any{
		nil,
		"",
		"x",
		"running",
		"on-timeout",
		"create",
		-1,
		0,
		1,
		1e30,
		true,
		[]any{},
		map[string]any{},
	}).Draw(t, "value")
}

func TestNoFileMakesTheReaderOrThePreviewPanic(t *testing.T) {
	plan := compactPlan(t)
	outcomes := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		var tree any
		if err := json.Unmarshal(plan, &tree); err != nil {
			t.Fatal(err)
		}
		for range rapid.IntRange(1, 3).Draw(t, "mutations") {
			tree = mutate(t, tree, 9-rapid.IntRange(0, 8).Draw(t, "height"))
		}
		mutated, _ := json.Marshal(tree)
		data := withDigest(mutated)
		if rapid.IntRange(0, 9).Draw(t, "damage") == 9 {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "place")] = rapid.Byte().Draw(t, "byte")
		}
		decoded, digest, err := Decode(data)
		outcomes[err == nil]++
		if err != nil {
			return
		}
		shown := preview.Of(decoded)
		facts := preview.PlanFacts(decoded, digest)
		if shown.Text(preview.Unpainted) == "" || shown.Markdown(facts) == "" || shown.HTML(io.Discard, facts) != nil {
			t.Fatal("a plan that was accepted cannot be shown")
		}
	})
	if !t.Failed() && (outcomes[true] == 0 || outcomes[false] == 0) {
		t.Errorf("accepted and refused: %v", outcomes)
	}
}
