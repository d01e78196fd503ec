package main

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"oneplan/core/policy"
	"oneplan/core/spec"
	"oneplan/one/sim"
	"oneplan/test/onetest"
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

func pages(t *testing.T) (paths []string) {
	t.Helper()
	found, err := fs.Glob(os.DirFS("../.."), "docs/*.md")
	if err != nil || len(found) == 0 {
		t.Fatal("there are no pages: ", err)
	}
	return append(found, "README.md")
}

func TestTheManualsSpecsLoad(t *testing.T) {
	const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINt4t+JYJl4vJQUWmSARCAcSVe+YiSox4x/fRxOD+hud"
	files := map[string]string{".pub": publicKey}
	access := spec.Access{
		Getenv:   func(string) string { return "set" },
		ReadFile: func(_, name string) ([]byte, error) { return []byte(files[filepath.Ext(name)]), nil },
		ReadModule: func(_, path string) ([]spec.File, error) {
			name := filepath.Join("examples/organisation/cloud", path, "team.hcl")
			return []spec.File{{Name: name, Data: []byte(read(t, name))}}, nil
		},
	}
	for _, page := range pages(t) {
		for _, block := range regexp.MustCompile(hclBlock).FindAllStringSubmatch(read(t, page), -1) {
			_, faults := spec.Load([]spec.File{{Name: page + ".hcl", Data: []byte(block[1])}}, access)
			if strings.HasPrefix(block[1], "policy ") {
				faults = spec.AskPolicies([]policy.File{{Name: page, Text: block[1]}}, nil, 0).Faults
			}
			if len(faults) > 0 {
				t.Errorf("%s\n%+v", block[1], faults)
			}
		}
	}
}

// TestTheManualsCommandsRun gives each block that uses nothing but onetui to a shell, with the demo's cloud and the
// examples at hand.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	const answersYes = `onetui() { case $1 in apply|undo|set|do) command onetui "$@" --auto-approve ;; ` +
		`*) command onetui "$@" ;; esac; }`
	onlyOnetui := regexp.MustCompile("```sh\n((?:(?:\\w+=\\w+ )*onetui .*\n)+)```")
	ran := 0
	for _, page := range pages(t) {
		for _, block := range onlyOnetui.FindAllStringSubmatch(read(t, page), -1) {
			ran++
			t.Run(page, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				server := onetest.StartSim(t, sim.Options{
					Release: sim.Releases[0],
					Latency: time.Millisecond,
					LivedIn: true,
				})
				if err := cmp.Or(
					os.CopyFS(dir, os.DirFS("../../examples/fleet")),
					os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")),
					os.WriteFile(filepath.Join(dir, "auth"), []byte(server.Session), 0o600),
				); err != nil {
					t.Fatal(err)
				}
				shell := exec.CommandContext(t.Context(), "sh", "-ec", answersYes+"\n"+block[1])
				shell.Dir = dir
				shell.Env = []string{
					"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "ONE_XMLRPC=" + server.URL, "ONE_AUTH=auth",
					"GORACE=atexit_sleep_ms=0", "ONEPLAN_BOOT_DELAY=0s",
				}
				if output, err := shell.CombinedOutput(); err != nil {
					t.Errorf("%s%v\n%s", block[1], err, output)
				}
			})
		}
	}
	if ran == 0 {
		t.Error("no block was found")
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	installed := regexp.MustCompile(`^(docs/|examples/|README.md$|CHANGELOG.md$|LICENSE$)`)
	link := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	notInAnchor := regexp.MustCompile(`[^\w\n #-]`)
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			if _, err := os.Stat("../../" + target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if !installed.MatchString(target) {
				t.Errorf("%s: %s is not installed with the manual", page, target)
			} else if match[2] != "" &&
				!strings.Contains(strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(read(t, target)), ""),
					" ", "-"), "#-"+match[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", page, target, match[2])
			}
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
