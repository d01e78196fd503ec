// Package spec turns spec files into requests, and back. It reports every fault that it finds, each with its
// place, and ignores nothing. It reads no file and no variable but through the Access it is given.
package spec

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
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
	// HasValues marks a file that gives variables their values. Of two such files, the later one counts.
	HasValues bool
}

// Access is how a spec's functions and variables reach the world.
type Access struct {
	// ReadFile reads path, which is relative to dir unless it says otherwise.
	ReadFile func(dir, path string) ([]byte, error)
	// ReadModule gives the .hcl files in the folder at path, which is relative to dir.
	ReadModule func(dir, path string) ([]File, error)
	// WorkDir is the absolute path of the folder that the files' names are relative to.
	WorkDir string
	Getenv  func(name string) string
	// Variable, unless it is nil, is asked once for each variable. It gives a value as a person has typed it.
	Variable func(Variable) (text string, isGiven bool)
	// ChecksOnly lets variables and the environment lack values. What depends on those is not checked.
	ChecksOnly bool
	// MaxBlocks is how many blocks and rows all the files may have, unless it is 0.
	MaxBlocks int
}

// loading is the reading of all files of one plan.
type loading struct {
	access  Access
	request plan.Request
	counts  counts
	// rootDir is the folder of the first file.
	rootDir string
	// objects are those that the placeholders are about.
	objects []plan.OutputObject
	// placeInRequest gives, for those that an output is about, their places in the request's list.
	placeInRequest map[int]int
	// mayHavePlaceholders is false for specs without references, modules and latest(), which are read faster.
	mayHavePlaceholders bool
	// shown is the expression of the specs' output that is being read.
	shown hclsyntax.Expression
	// moduleFiles holds what has been parsed of each module, by its folder.
	moduleFiles map[string][]*decoder
	// inModules are the decoders of all instances of modules.
	inModules []*decoder
	// secrets are the texts that are known to be secrets, and secretsMade counts the calls that have given one.
	secrets     map[string]bool
	secretsMade int
	// written are the secrets that the blocks write. They are gathered only for the outputs.
	written []string
	// filesRead holds what the functions have read, by folder and path.
	filesRead map[[2]string][]byte
}

func newLoading(access Access) *loading {
	return &loading{
		access:         access,
		placeInRequest: map[int]int{},
		moduleFiles:    map[string][]*decoder{},
		secrets:        map[string]bool{},
		filesRead:      map[[2]string][]byte{},
	}
}

// Load reads the files. With findings, the request holds what could be understood. An expression can ask
// for any amount of memory and time, so files from people go through package specworker.
func Load(files []File, access Access) (plan.Request, []core.Finding) {
	l := newLoading(access)
	root := newNamespace()
	for _, file := range files {
		l.rootDir = cmp.Or(l.rootDir, filepath.Dir(file.Name))
		root.files = append(root.files, l.open(root, file))
	}
	root.declareAll()
	for _, d := range root.files {
		d.readValues()
	}
	root.setVariables()
	root.setLocals()
	root.readAll()
	l.concealPasswords()
	l.setOutputs(root)
	decoders := slices.Concat(root.files, l.inModules)
	hasFaults := slices.ContainsFunc(decoders, func(d *decoder) bool { return d.failures > 0 })
	var findings []core.Finding
	for _, d := range decoders {
		// A fault can keep a spec from reading its table, which is then no table of quotas either.
		if !hasFaults || !slices.ContainsFunc(decoders, d.isNamedIn) {
			d.readOther()
		}
		findings = append(findings, core.InOrderOfPlace(d.findings)...)
	}
	// What another block refers to is worked out twice, and a module once for each use.
	isReported := map[core.Finding]bool{}
	return l.request, slices.DeleteFunc(findings, func(finding core.Finding) bool {
		wasReported := isReported[finding]
		isReported[finding] = true
		return wasReported
	})
}

// namespace is the specs themselves, or one instance of a module: the files that share their names.
type namespace struct {
	files []*decoder
	// globals has the variables and, once they are all known, the locals.
	globals   *hcl.EvalContext
	variables map[string]*variable
	locals    map[string]*local
	modules   map[string]*moduleBlock
	outputs   []output
	// mentioned holds the blocks that an expression may refer to, and blocks those of them that exist.
	mentioned map[address]bool
	blocks    map[address]*referredBlock
	// call is nil for the specs themselves.
	call *moduleCall
}

func newNamespace() *namespace {
	return &namespace{
		globals:   &hcl.EvalContext{Variables: map[string]cty.Value{}},
		variables: map[string]*variable{},
		locals:    map[string]*local{},
		modules:   map[string]*moduleBlock{},
		blocks:    map[address]*referredBlock{},
	}
}

func (n *namespace) declareAll() {
	if n.mentioned == nil {
		n.mentioned = mentionedIn(n.files)
	}
	for _, d := range n.files {
		d.declare()
		d.mayHavePlaceholders = d.mayHavePlaceholders || len(n.blocks)+len(n.modules) > 0 ||
			bytes.Contains(d.source, []byte(latestName+"("))
	}
}

func (n *namespace) readAll() {
	for _, d := range n.files {
		d.readBlocks()
	}
}

// decoder reads one file.
type decoder struct {
	*loading
	*namespace
	file File
	name string
	// source is empty unless the file is a spec in HCL.
	source []byte
	// parsed is set for a module's file, which is read once for each instance.
	parsed []*hclsyntax.Body
	// scope is topScope with the names of the loops that are being read.
	scope, topScope *hcl.EvalContext
	// guarded holds the functions as guardedFunctions gives them.
	guarded map[string]function.Function
	// instance tells which of the blocks that the same lines stand for is being read.
	instance string
	findings []core.Finding
	// failures counts the faults, and the values that are unknown. Whatever follows from those is not reported.
	failures int
}

func (d *decoder) at(place hcl.Range) core.Origin {
	return core.Origin{Source: d.name, Line: place.Start.Line, Instance: d.instance}
}

func (d *decoder) report(code core.Code, origin core.Origin, f *kind.SpecError) {
	d.failures++
	d.findings = append(d.findings, f.Finding(code, origin))
}

func (d *decoder) invalid(origin core.Origin, f *kind.SpecError) {
	d.report(core.CodeInvalidSpec, origin, f)
}

func (d *decoder) hasEnding(endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(filepath.Ext(d.name)))
}

// open gives a file's decoder, and reports a file that cannot be read at all.
func (l *loading) open(in *namespace, file File) *decoder {
	d := &decoder{loading: l, file: file, name: file.Name}
	d.enter(in, d.functions())
	whole := core.Origin{Source: d.name}
	switch {
	case len(file.Data) > MaxFileSize:
		d.invalid(whole, kind.SpecErrorf("the file is larger than %d MB.",
			MaxFileSize>>20).Fix("Split it into several."))
	case file.Unread, file.HasValues, d.hasEnding(".csv"):
	case d.hasEnding(".json"):
		d.invalid(whole, kind.SpecErrorf("a .json file is a plan, not a spec.").
			Fix("Give it, alone, to show or apply."))
	case IsTerraform(d.name):
		d.report(core.CodeNotRead, whole, kind.SpecErrorf("the file is not read.").Fix("%s", remedyForUnread(d.name)))
	case d.hasEnding(".xlsx", ".xls", ".ods"):
		d.invalid(whole, kind.SpecErrorf("a spreadsheet's own format cannot be read.").Fix("Save it as CSV UTF-8."))
	default:
		if text := textfile.Decode(file.Data); d.admits(text, startsObject) {
			// A heredoc or a comment needs its line ended.
			d.source = []byte(text + "\n")
		}
	}
	return d
}

// enter gives a decoder the names of a namespace.
func (d *decoder) enter(in *namespace, functions map[string]function.Function) {
	d.namespace = in
	d.topScope = in.globals.NewChild()
	d.topScope.Functions = functions
	d.topScope.Variables = map[string]cty.Value{"path": cty.ObjectVal(map[string]cty.Value{
		"module": cty.StringVal(d.absolute(filepath.Dir(d.name), "")),
		"root":   cty.StringVal(d.absolute(d.rootDir, "")),
	})}
	d.scope = d.topScope
	d.instance = in.instanceName()
}

// absolute gives the place of a path that is relative to a spec's folder.
func (l *loading) absolute(dir, path string) string {
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case filepath.IsAbs(dir):
		return filepath.Join(dir, path)
	}
	return filepath.Join(cmp.Or(l.access.WorkDir, "/"), dir, path)
}

// The blocks that declare something for all files.
const (
	blockVariable = "variable"
	blockLocals   = "locals"
	blockOutput   = "output"
	blockModule   = "module"
)

// declare takes in the file's declarations, which hold wherever they stand. A file without any is parsed only once.
func (d *decoder) declare() {
	declarers := map[string]func(*hclsyntax.Block){
		blockVariable: d.declareVariable, blockLocals: d.declareLocals, blockOutput: d.declareOutput,
		blockModule: d.declareModule,
	}
	mayDeclare := func(word string) bool { return bytes.Contains(d.source, []byte(word)) }
	if len(d.mentioned) == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(declarers)), mayDeclare) {
		return
	}
	// The errors in its syntax are reported when its blocks are read.
	parser := &decoder{name: d.name, source: d.source, parsed: d.parsed}
	for body := range parser.bodies {
		for _, block := range body.Blocks {
			if declarer := declarers[block.Type]; declarer != nil {
				declarer(block)
			} else {
				d.declareBlock(block)
			}
		}
	}
}

func (d *decoder) readBlocks() {
	s := newSchema("a spec")
	s.isTopLevel = true
	s.hints = map[string]string{blockPolicy: "Put policies into a folder of their own, and give that with --policy."}
	for _, name := range []string{blockVariable, blockLocals, blockOutput} {
		s.blocks[name] = func(*hclsyntax.Block) {}
	}
	s.blocks[blockModule] = d.readModule
	s.blocks[string(core.KindRollout)] = func(block *hclsyntax.Block) {
		d.request.Rollouts = append(d.request.Rollouts, d.rollout(block))
	}
	for _, name := range kinds.All.Names() {
		def := kinds.Of(name)
		read := func(block *hclsyntax.Block) { d.objects(def, block) }
		s.blocks[string(name)] = read
		if def.Fleet != "" {
			s.blocks[def.Fleet] = read
		}
	}
	for body := range d.bodies {
		d.walk(body, s)
	}
}

// isNamedIn reports whether a spec has the file's name.
func (d *decoder) isNamedIn(other *decoder) bool {
	return d.source == nil && bytes.Contains(other.source, []byte(filepath.Base(d.name)))
}

// readOther reads a table of quotas, and tells of what is passed over. What the specs have read is neither.
func (d *decoder) readOther() {
	for place, data := range d.filesRead {
		isWithin := strings.HasPrefix(d.absolute(place[0], place[1]), d.absolute(d.name, "")+"/")
		if d.file.Unread && isWithin || !d.file.Unread && bytes.Equal(data, d.file.Data) {
			return
		}
	}
	switch {
	case d.file.Unread:
		d.request.Warnings = append(d.request.Warnings, NotRead(d.name))
	case d.failures > 0, d.file.HasValues, !d.hasEnding(".csv"):
	default:
		text := textfile.Decode(d.file.Data)
		if !strings.HasPrefix(text, PasswordsHeader) && d.hasShortRows(text) && d.admits(text, isRow) {
			d.csv(text)
		}
	}
}

// PasswordsHeader is the first line of a file of generated passwords. Among specs, such a file is passed over.
const PasswordsHeader = "user,password\n"
