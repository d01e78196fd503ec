package spec

import (
	"path/filepath"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/plan"
)

// loadWithModule reads specs beside the folder team, which has one file.
func loadWithModule(root, module string) (plan.Request, []core.Finding) {
	own := access
	own.MaxBlocks = 1000
	own.Variable = func(Variable) (string, bool) { return "typed-secret", true }
	own.ReadModule = func(dir, path string) ([]File, error) {
		return []File{{Name: filepath.Join(dir, path, "main.hcl"), Data: []byte(module)}}, nil
	}
	return Load([]File{{Name: "a.hcl", Data: []byte(root)}}, own)
}

func TestAReferenceGivesWhatTheSpecSays(t *testing.T) {
	const blocks = `
		network "lab" {
			for_each = { a = "192.0.2.1", b = "192.0.2.2" }
			name     = "lab-${each.key}"
			gateway  = each.value
			tags     = { PEER = vm.web.name }
		}
		user "ann" { password = "from-a-table" }
		locals { key = "b" }
	`
	for expression, want := range map[string]string{
		`network.lab["a"].name`:                               "lab-a",
		`network.lab[local.key].gateway`:                      "192.0.2.2",
		`join(",", [for n in network.lab : n.gateway])`:       "192.0.2.1,192.0.2.2",
		`network.lab.a.tags.PEER`:                             "web",
		`network.lab.a.id != null ? "given" : "missing"`:      "given",
		`[for network in [{ lab = "own" }] : network.lab][0]`: "own",
		`user.ann.password`:                                   "(secret)",
	} {
		request := mustLoad(t, inVM("tags = { A = "+expression+" }")+blocks)
		if got := settingsOf(request.Blocks[0])["tags.A"].String(); got != want {
			t.Errorf("%s gives %q, want %q", expression, got, want)
		}
	}
}

func TestWhatCannotBeKnownIsAnError(t *testing.T) {
	const network = "\nnetwork \"lab\" { tags = { B = vm.web.tags.B } }\n"
	for line, want := range map[string]string{
		`tags = { A = "net-${network.lab.id}" }`:           "cannot use that id",
		`tags = { A = md5(network.lab.id) }`:               "cannot be tested or computed with",
		`tags = { A = network.lab.id == 1 }`:               "cannot be tested or computed with",
		`tags = { A = network.lab.dns }`:                   "what the other block does not give",
		`tags = { A = network.lob.name }`:                  `no block network "lob"`,
		`tags = { A = network.lab.gatway }`:                `no attribute or column "gatway"`,
		`tags = { B = network.lab.tags.B }`:                "depends on itself",
		`tags = { A = latest("a*") }`:                      "cannot use latest()",
		`template = network.lab.id`:                        "cannot use that id",
		`nic { network = latest("a*") }`:                   "cannot use latest()",
		`disk { size = "1GB" }`:                            "must say which disk",
		"disk {\nvolatile_type = \"fs\"\ndelete = true\n}": "must say which disk",
	} {
		own := network
		if !strings.Contains(line, "tags.B") {
			own = "\nnetwork \"lab\" {}\n"
		}
		_, faults := load(inVM(line) + own)
		if len(faults) == 0 || !strings.Contains(faults[0].Message.String(), want) {
			t.Errorf("%s: got %v, want %s", line, faults, want)
		}
	}
}

func TestAModuleHasOnlyItsOwnNames(t *testing.T) {
	const use = "module \"m\" {\nsource = \"./team\"\n"
	for _, c := range []struct{ root, module, want string }{
		{use + "}", `variable "a" {}`, "needs a value for its variable a"},
		{use + "b = 1\n}", `variable "a" { default = 1 }`, `there is no "b"`},
		{use + "a = []\n}", `variable "a" { type = string }`, "is no string"},
		{use + "}\nlocals { a = 1 }", `vm "x" { memory = local.a }`, `no local "a"`},
		{use + "}\nvm \"web\" {}", `vm "x" { name = vm.web.name }`, `the module has no block vm "web"`},
		{use + "a = module.m.b\n}", `variable "a" {}`, "depends on itself"},
		{use + "}", `module "m" { source = "../team" }`, "uses itself"},
		{use + "}", `module "m" { source = "./team" }`, "deep in others"},
		{use + "count = 600\n}", "vm \"x\" {}\nvm \"y\" {}", "more than 1000 blocks"},
		{`module "m" { source = "git::https://example.org/a" }`, "", "needs a source"},
	} {
		_, faults := loadWithModule(c.root, c.module)
		if len(faults) != 1 || !strings.Contains(faults[0].Message.String(), c.want) {
			t.Errorf("%s\n%s\ngot %v, want %s", c.root, c.module, faults, c.want)
		}
	}
}

func TestASecretInAModuleIsReadAgainFromWhereItCame(t *testing.T) {
	request, faults := loadWithModule(`
		variable "outer" { sensitive = true }
		module "m" {
			source = "./team"
			inner  = var.outer
		}`, "variable \"inner\" {}\n"+inVM("tags = { A = var.inner }"))
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	if got := settingsOf(request.Blocks[0])["tags.A"]; !got.IsSecret() || got.Source().Env != "ONEPLAN_VAR_outer" {
		t.Errorf("got %s from %+v", got, got.Source())
	}
}

func TestFormatKeepsLineEndsAndLeavesAFormattedFileAlone(t *testing.T) {
	for given, want := range map[string]string{
		"vm \"a\" {\nmemory=1\n}":             "vm \"a\" {\n  memory = 1\n}",
		"vm \"a\" {\r\nmemory=1\r\n}\r\n":     "vm \"a\" {\r\n  memory = 1\r\n}\r\n",
		"\ufeffvm \"a\" {\n  memory = 1\n}\n": "\ufeffvm \"a\" {\n  memory = 1\n}\n",
	} {
		if got, faults := Format(File{Name: "a.hcl", Data: []byte(given)}); string(got) != want || faults != nil {
			t.Errorf("%q gives %q, %v", given, got, faults)
		}
	}
	if got, faults := Format(File{Name: "a.hcl", Data: []byte("vm  {")}); string(got) != "vm  {" || faults == nil {
		t.Errorf("a file with an error gives %q, %v", got, faults)
	}
}
