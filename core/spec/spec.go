// Package spec turns spec files into requests, and back. It reports every fault that it finds, each with its
// place, and ignores nothing. It reads no file and no variable but through the Access it is given.
package spec

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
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

// Load reads the files. With findings, the request holds what could be understood. An expression can ask
// for any amount of memory and time, so files from people go through package specworker.
func Load(files []File, access Access) (core.Request, []core.Finding) {
	var request core.Request
	var findings []core.Finding
	var soFar counts
	for _, file := range files {
		if file.Unread {
			request.Warnings = append(request.Warnings, NotRead(file.Name))
			continue
		}
		d := &decoder{name: file.Name, access: access, request: &request, counts: &soFar}
		d.load(file.Data)
		slices.SortStableFunc(d.findings, func(a, b core.Finding) int {
			return cmp.Compare(a.Origin.Line, b.Origin.Line)
		})
		findings = append(findings, d.findings...)
	}
	return request, findings
}

// decoder reads one file.
type decoder struct {
	name     string
	source   []byte
	access   Access
	scope    *hcl.EvalContext
	request  *core.Request
	findings []core.Finding
	// secrets are the texts that env and sensitive have given so far.
	secrets []string
	counts  *counts
}

func (d *decoder) at(place hcl.Range) core.Origin {
	return core.Origin{Source: d.name, Line: place.Start.Line}
}

func (d *decoder) report(code core.Code, origin core.Origin, f *kind.Fault) {
	d.findings = append(d.findings, f.Finding(code, origin))
}

func (d *decoder) invalid(origin core.Origin, f *kind.Fault) {
	d.report(core.CodeInvalidSpec, origin, f)
}

func (d *decoder) load(data []byte) {
	whole := core.Origin{Source: d.name}
	switch extension := strings.ToLower(filepath.Ext(d.name)); {
	case extension == ".json":
		d.invalid(whole, kind.Faultf("a .json file is a plan, not a spec.").Fix("Give it, alone, to show or apply."))
		return
	case len(data) > MaxFileSize:
		d.invalid(whole, kind.Faultf("the file is larger than %d MB.", MaxFileSize>>20).Fix("Split it into several."))
		return
	case IsTerraform(d.name):
		d.report(core.CodeNotRead, whole, kind.Faultf("the file is not read.").Fix("%s", terraformRemedy))
		return
	case extension == ".csv":
		if text := textfile.Decode(data); d.hasShortRows(text) && d.admits(text, isRow) {
			d.csv(text)
		}
		return
	case slices.Contains([]string{".xlsx", ".xls", ".ods"}, extension):
		d.invalid(whole, kind.Faultf("a spreadsheet's own format cannot be read.").Fix("Save it as CSV UTF-8."))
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
	s := newSchema("a spec")
	s.blocks[string(core.KindRollout)] = func(block *hclsyntax.Block) {
		d.request.Rollouts = append(d.request.Rollouts, d.rollout(block))
	}
	for _, name := range kinds.All.Names() {
		def := kinds.Of(name)
		read := func(block *hclsyntax.Block) { d.object(def, block) }
		s.blocks[string(name)] = read
		if def.Fleet != "" {
			s.blocks[def.Fleet] = read
		}
	}
	return s
}
