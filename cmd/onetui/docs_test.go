package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"oneplan/core/spec"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// matches gives the first group of each match, of which there must be some.
func matches(t *testing.T, pattern, path string) (groups []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(read(t, path), -1) {
		groups = append(groups, match[1])
	}
	if len(groups) == 0 {
		t.Fatalf("%s has no %s", path, pattern)
	}
	return groups
}

const hclBlock = "(?s)```hcl\n(.*?)```"

func TestTheREADMEShowsTheRealSpecAndPreview(t *testing.T) {
	if matches(t, hclBlock, "README.md")[0] != read(t, "examples/demo.hcl") {
		t.Error("its spec is not examples/demo.hcl")
	}
	line, want, _ := strings.Cut(matches(t, "(?s)```console\n\\$ onetui (.*?)```", "README.md")[0], "\n")
	command := exec.CommandContext(t.Context(), "onetui", strings.Fields(line)...)
	command.Dir = "../.."
	if got, err := command.Output(); err != nil || string(got) != want {
		t.Errorf("%v; the real preview is\n%s", err, got)
	}
}

func TestTheManualsSpecsLoad(t *testing.T) {
	access := spec.Access{Getenv: func(string) string { return "set" }, ReadFile: func(_, _ string) ([]byte, error) { return nil, nil }}
	for _, text := range matches(t, hclBlock, "docs/spec.md") {
		if _, faults := spec.Load([]spec.File{{Name: "spec.hcl", Data: []byte(text)}}, access); len(faults) > 0 {
			t.Errorf("%s\n%+v", text, faults)
		}
	}
}

func TestEveryFindingIsExplained(t *testing.T) {
	manual := read(t, "docs/findings.md")
	for _, code := range matches(t, `Code = "(.*)"`, "core/finding.go") {
		if !strings.Contains(manual, "| `"+code+"` |") {
			t.Errorf("docs/findings.md lacks %s", code)
		}
	}
}
