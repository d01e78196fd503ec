package spec

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"
)

func TestFunctionsGiveTerraformsResults(t *testing.T) {
	table, err := os.ReadFile("testdata/functions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		expression, want, isCase := strings.Cut(strings.TrimSpace(line), "\t")
		if !isCase {
			continue
		}
		got := "error"
		if request, faults := load(inVM("tags = { A = base64encode(jsonencode(" + expression + ")) }")); faults == nil {
			decoded, _ := base64.StdEncoding.DecodeString(settingsOf(request.Blocks[0])["tags.A"].Reveal())
			got = string(decoded)
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", expression, got, want)
		}
	}

	for name := range dataFunctions {
		if !strings.Contains(string(table), "\n"+name+"(") {
			t.Errorf("the table has no case for %s", name)
		}
	}
}

func TestOnlyAWrittenNullRemoves(t *testing.T) {
	const variables = `variable "unset" { default = null }` + "\n"
	for line, removes := range map[string]bool{
		`lock = null`:                                true,
		`lock = true ? null : "use"`:                 false,
		`lock = var.unset`:                           false,
		`lock = try({}.lock, null)`:                  false,
		`tags = { A = null }`:                        true,
		`tags = { A = var.unset }`:                   false,
		`tags = { for k in ["A"] : k => var.unset }`: false,
	} {
		request := mustLoad(t, variables+inVM(line))
		if got := len(request.Blocks[0].Settings) > 0; got != removes {
			t.Errorf("%s: removes is %t, want %t", line, got, removes)
		}
	}
}
