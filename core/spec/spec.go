// Package spec turns spec files into intents. It reports every fault that it finds, each with its
// place, and ignores nothing. It reads no file and no variable but through the Access it is given.
package spec

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/internal/textfile"
)

// MaxFileSize is the most that a spec, or a file that it reads, may hold.
const MaxFileSize = 64 << 20

// File is one spec. Paths in it are relative to the folder of its Name.
type File struct {
	Name string
	Data []byte
	// Unread marks what lies among the specs and is only to be named; see NotRead.
	Unread bool
}

// Access is how a spec's functions reach the world.
type Access struct {
	// ReadFile reads path, which is relative to dir unless it says otherwise.
	ReadFile func(dir, path string) ([]byte, error)
	Getenv   func(name string) string
	// MaxBlocks is how many blocks and rows all the files may have, unless it is 0.
	MaxBlocks int
}

// Load reads the files. With findings, the intents hold what could be understood. An expression can ask
// for any amount of memory and time, so files from people go through package specworker.
func Load(files []File, access Access) (core.Intents, []core.Finding) {
	var intents core.Intents
	var findings []core.Finding
	blocks := 0
	for _, file := range files {
		if file.Unread {
			intents.Warnings = append(intents.Warnings, NotRead(file.Name))
			continue
		}
		d := &decoder{name: file.Name, access: access, intents: &intents, blocks: &blocks}
		d.load(file.Data)
		slices.SortStableFunc(d.findings, func(a, b core.Finding) int { return cmp.Compare(a.Origin.Line, b.Origin.Line) })
		findings = append(findings, d.findings...)
	}
	return intents, findings
}

// decoder reads one file.
type decoder struct {
	name     string
	source   []byte
	access   Access
	scope    *hcl.EvalContext
	intents  *core.Intents
	findings []core.Finding
	// secrets are the texts that env and sensitive have given so far.
	secrets []string
	// blocks counts the blocks and rows of all files so far.
	blocks *int
}

// fault is what is wrong with a part of a spec, and what to do about it.
type fault struct{ cause, remedy string }

func faultf(format string, args ...any) *fault { return &fault{cause: fmt.Sprintf(format, args...)} }

func (f *fault) fix(format string, args ...any) *fault {
	f.remedy = fmt.Sprintf(format, args...)
	return f
}

func (d *decoder) at(place hcl.Range) core.Origin {
	return core.Origin{Source: d.name, Line: place.Start.Line}
}

func (d *decoder) report(code core.Code, origin core.Origin, f *fault) {
	d.findings = append(d.findings, core.Finding{Code: code, Severity: core.Blocker, Origin: origin, Message: f.cause, Remedy: f.remedy})
}

func (d *decoder) invalid(origin core.Origin, f *fault) { d.report(core.CodeInvalidSpec, origin, f) }

func (d *decoder) load(data []byte) {
	whole := core.Origin{Source: d.name}
	switch extension := strings.ToLower(filepath.Ext(d.name)); {
	case extension == ".json":
		d.invalid(whole, faultf("a .json file is a plan, not a spec.").fix("Give it, alone, to show or apply."))
		return
	case len(data) > MaxFileSize:
		d.invalid(whole, faultf("the file is larger than %d MB.", MaxFileSize>>20).fix("Split it into several."))
		return
	case IsTerraform(d.name):
		d.report(core.CodeNotRead, whole, faultf("the file is not read.").fix(terraformRemedy))
		return
	case extension == ".csv":
		if text := textfile.Decode(data); d.hasShortRows(text) && d.admits(text, isRow) {
			d.csv(text)
		}
		return
	case slices.Contains([]string{".xlsx", ".xls", ".ods"}, extension):
		d.invalid(whole, faultf("a spreadsheet's own format cannot be read.").fix("Save it as CSV UTF-8."))
		return
	}
	text := textfile.Decode(data)
	if !d.admits(text, startsObject) {
		return
	}
	// A heredoc or a comment needs its line ended.
	d.source = []byte(text + "\n")
	d.scope = &hcl.EvalContext{Functions: d.functions()}
	for body := range d.bodies {
		d.walk(body, d.topLevel())
	}
}

func (d *decoder) topLevel() schema {
	return schema{
		name: "a spec",
		blocks: map[string]func(*hclsyntax.Block){
			"vms": d.vms, string(core.KindRollout): func(block *hclsyntax.Block) { d.intents.Rollouts = append(d.intents.Rollouts, d.rollout(block)) },
			string(core.KindVM): d.vm, string(core.KindHost): d.host, string(core.KindCluster): d.cluster,
			string(core.KindUser): d.user, string(core.KindGroup): d.group,
			string(core.KindUserQuotas): d.quotas, string(core.KindGroupQuotas): d.quotas,
			string(core.KindDefaultUserQuotas): d.quotas, string(core.KindDefaultGroupQuotas): d.quotas,
		},
	}
}
