package spec

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
)

// deepestModule bounds the modules within modules.
const deepestModule = 16

const keySource = "source"

// moduleBlock is a module block. Its value is cty.NilVal until its instances have been made.
type moduleBlock struct {
	writtenBlock
	instances  []*namespace
	value      cty.Value
	isUnderWay bool
}

// moduleCall is what one instance of a module was made from.
type moduleCall struct {
	in     *decoder
	origin core.Origin
	// folder is the module's absolute path, and instance its name, as in module.teams["physics"].
	folder, instance string
}

func (n *namespace) instanceName() string {
	if n.call == nil {
		return ""
	}
	return n.call.instance
}

func (c *moduleCall) lacks(variable string) {
	c.in.invalid(c.origin, kind.SpecErrorf("the module needs a value for its variable %s.", variable).
		Fix("Add %s = ... to the module block.", variable))
}

func (d *decoder) declareModule(written *hclsyntax.Block) {
	switch name, isNamed := d.label(written); {
	case !isNamed:
	case d.modules[name] != nil:
		earlier := d.modules[name]
		d.invalid(d.at(written.TypeRange), declaredTwice("the module "+name, earlier.in.at(earlier.TypeRange)))
	default:
		d.modules[name] = &moduleBlock{writtenBlock: writtenBlock{written, d}}
	}
}

// readModule adds the blocks of each instance to the request.
func (d *decoder) readModule(written *hclsyntax.Block) {
	m := d.modules[strings.Join(written.Labels, " ")]
	if m == nil || m.in != d || m.TypeRange != written.TypeRange {
		return
	}
	m.settle()
	for _, instance := range m.instances {
		instance.readAll()
	}
}

// settle makes the instances when they are first needed, and gives their outputs.
func (m *moduleBlock) settle() cty.Value {
	d := m.in
	d.atTop(func() {
		switch {
		case m.isUnderWay:
			d.invalid(d.at(m.TypeRange), dependsOnItself(blockModule+"."+m.Labels[0]))
		case m.value == cty.NilVal:
			m.isUnderWay = true
			m.value = m.instantiate()
			m.isUnderWay = false
		}
	})
	if m.value == cty.NilVal {
		return cty.DynamicVal
	}
	return m.value
}

func (m *moduleBlock) instantiate() cty.Value {
	d := m.in
	folder, files := m.source()
	if files == nil {
		return cty.DynamicVal
	}
	all := d.instancesOf(m.Block)
	var outputs []cty.Value
	d.repeat(d.at(m.TypeRange), all.items, func(i item) {
		all.in(d, i, func() {
			call := &moduleCall{in: d, origin: d.at(m.TypeRange), folder: folder, instance: d.instance}
			if all.by == "" {
				call.instance = strings.Trim(d.instance+"."+all.label, ".")
			}
			if instance := m.newInstance(call, files); instance != nil {
				m.instances = append(m.instances, instance)
				outputs = append(outputs, instance.outputValues())
			}
		})
	})
	return all.collect(outputs)
}

// source gives the module's folder and its parsed files. Those are nil if it has a fault.
func (m *moduleBlock) source() (folder string, files []*decoder) {
	d := m.in
	origin := d.at(m.TypeRange)
	var path string
	if a, hasSource := d.attributeOf(m.Block, keySource); hasSource {
		origin = a.origin
		value, _ := a.expr.Value(nil) // what is computed is unknown
		path = knownText(value)
	}
	if !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
		d.invalid(origin, kind.SpecErrorf("a module needs a source, which is a folder written out in quotes.").
			Fix(`Start it with ./ or ../, as in source = "./team". Modules are not downloaded.`))
		return "", nil
	}
	folder = d.absolute(filepath.Dir(d.name), path)
	depth := 0
	for call := d.call; call != nil; call = call.in.call {
		if depth++; call.folder == folder || depth == deepestModule {
			d.invalid(origin, kind.SpecErrorf("the module uses itself, or lies more than %d deep in others.",
				deepestModule).Fix("Check its source."))
			return "", nil
		}
	}
	if _, isRead := d.moduleFiles[folder]; !isRead {
		d.moduleFiles[folder] = d.parseModule(path, origin)
	}
	if d.moduleFiles[folder] == nil {
		d.failures++
	}
	return folder, d.moduleFiles[folder]
}

// parseModule gives nil if the folder cannot be read, or a file cannot be parsed.
func (d *decoder) parseModule(path string, origin core.Origin) (parsed []*decoder) {
	dir := filepath.Dir(d.name)
	files, err := d.access.ReadModule(dir, path)
	if err != nil || len(files) == 0 {
		fault := kind.SpecErrorf("the module %.200s holds no .hcl file.", path)
		if err != nil {
			fault = kind.SpecErrorf("cannot read the module: %v.", err)
		}
		d.invalid(origin, fault.Fix("A source is relative to the spec file."))
		return nil
	}
	isSound := true
	for _, file := range files {
		d.filesRead[[2]string{".", file.Name}] = file.Data
		own := d.open(newNamespace(), file)
		own.parsed = slices.AppendSeq([]*hclsyntax.Body{}, own.bodies)
		d.inModules = append(d.inModules, own)
		isSound = isSound && own.failures == 0
		parsed = append(parsed, own)
	}
	if !isSound {
		return nil
	}
	parsed[0].mentioned = mentionedIn(parsed)
	return parsed
}

// newInstance gives nil if the specs have too many blocks.
func (m *moduleBlock) newInstance(call *moduleCall, files []*decoder) *namespace {
	d := m.in
	instance := newNamespace()
	instance.call = call
	instance.mentioned = files[0].mentioned
	for _, file := range files {
		for _, body := range file.parsed {
			if !d.admitsMore(len(body.Blocks), call.origin) {
				return nil
			}
		}
		own := &decoder{loading: d.loading, file: file.file, name: file.name, source: file.source, parsed: file.parsed}
		own.guarded = file.guardedFunctions()
		own.enter(instance, file.topScope.Functions)
		instance.files = append(instance.files, own)
	}
	d.inModules = append(d.inModules, instance.files...)
	instance.declareAll()
	d.walk(m.Body, m.schema(instance))
	instance.setVariables()
	instance.setLocals()
	return instance
}

// schema takes each attribute of the module block for the value of a variable.
func (m *moduleBlock) schema(instance *namespace) schema {
	d := m.in
	s := newSchema("this module")
	s.leavesOutNulls = true
	s.isTopLevel = true
	s.hints = map[string]string{"version": "Remove it: a module is a local folder.", "providers": "Remove it."}
	for name, v := range maps.All(instance.variables) {
		s.attributes[name] = func(a attribute) {
			keepDigits(a.expr, d.source)
			var ok bool
			if v.value, ok = d.evaluate(a); !ok {
				v.value = cty.DynamicVal
			}
			v.origin = a.origin
			v.source = d.sourceOf(a.expr)
		}
	}
	for _, name := range []string{keySource, keyForEach, keyCount} {
		s.attributes[name] = func(attribute) {}
	}
	return s
}

// outputValues gives those of a module. They can hold secrets, which stay such.
func (n *namespace) outputValues() cty.Value {
	values := map[string]cty.Value{}
	for _, o := range n.outputs {
		d := o.in
		s := newSchema("an output block")
		s.attributes["description"] = func(attribute) {}
		s.attributes["value"] = func(a attribute) {
			var ok bool
			if values[o.name], ok = d.evaluate(a); !ok {
				values[o.name] = cty.DynamicVal
			}
		}
		isSensitive := false
		s.attributes["sensitive"] = func(a attribute) {
			given, _ := d.value(a, kind.Boolean)
			isSensitive = given.IsTrue()
		}
		d.walk(o.written.Body, s)
		if isSensitive {
			values[o.name] = d.asSecret(values[o.name])
		}
	}
	return cty.ObjectVal(values)
}
