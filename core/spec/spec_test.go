package spec

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var access = Access{
	Getenv: func(name string) string { return map[string]string{"PW": "s3cret"}[name] },
	ReadFile: func(dir, path string) ([]byte, error) {
		text, found := map[string]string{
			"specs/boot.sh":  "\ufeffa\r\nb\r\n",
			"specs/logo.png": "\x89PNG\xff",
		}[filepath.Join(dir, path)]
		if !found {
			return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
		}
		return []byte(text), nil
	},
}

func load(text string) (plan.Request, []core.Finding) {
	return Load([]File{{Name: "specs/a.hcl", Data: []byte(text)}}, access)
}

func mustLoad(t *testing.T, text string) plan.Request {
	t.Helper()
	request, findings := load(text)
	if len(findings) > 0 {
		t.Fatalf("%s: %+v", text, findings)
	}
	return request
}

// settingsOf gives a block's values by the names of their fields.
func settingsOf(block plan.Block) map[string]value.Value {
	values := map[string]value.Value{}
	for _, setting := range block.Settings {
		values[setting.Field.String()] = setting.Value
	}
	return values
}

func inVM(line string) string { return "vm \"web\" {\n" + line + "\n}" }

func TestSizes(t *testing.T) {
	for text, want := range map[string]value.MB{
		`512`:      512,
		`"512"`:    512,
		`"512M"`:   512,
		`"4G"`:     4096,
		`"4GB"`:    4096,
		`"4GiB"`:   4096,
		`"4Gi"`:    4096,
		`" 4 gb "`: 4096,
		`"1.5GB"`:  1536, `"1.125GB"`: 1152, `"2TB"`: 2 << 20, `"2048KB"`: 2, `4 * 1024`: 4096,
	} {
		if got := settingsOf(mustLoad(t, inVM("memory = "+text)).Blocks[0])["memory"]; got != want.Value() {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestTexts(t *testing.T) {
	for text, want := range map[string]value.Value{
		`"x"`:                                   value.Plain("x"),
		`""`:                                    value.Plain(""),
		`null`:                                  {},
		`1.10`:                                  value.Plain("1.10"),
		`007`:                                   value.Plain("007"),
		`true`:                                  value.Plain("true"),
		`file("boot.sh")`:                       value.Plain("a\nb\n"),
		`filebase64("logo.png")`:                value.Plain("iVBOR/8="),
		`join(",", sort(["b", "a"]))`:           value.Plain("a,b"),
		`env("PW")`:                             value.Secret("s3cret").From(value.Source{Env: "PW"}),
		`sensitive("x")`:                        value.Secret("x"),
		`base64encode(env("PW"))`:               value.Secret("czNjcmV0").From(value.Source{Env: "PW", Base64: true}),
		`"${env("PW")}"`:                        value.Secret("s3cret").From(value.Source{Env: "PW"}),
		`base64encode(base64encode(env("PW")))`: value.Secret("Y3pOamNtVjA="),
		`"a${upper(env("PW"))}"`:                value.Secret("aS3CRET"),
		`join("", ["a", env("PW")])`:            value.Secret("as3cret"),
		`format("%s!", env("PW"))`:              value.Secret("s3cret!"),
		`env("PW") == "x" ? "a" : "b"`:          value.Secret("b"),
		`jsonencode({ a = env("PW") })`:         value.Secret(`{"a":"s3cret"}`),
		`lookup({ a = env("PW") }, "a", "")`:    value.Secret("s3cret"),
	} {
		got, given := settingsOf(mustLoad(t, inVM("context = { key = "+text+" }")).Blocks[0])["context.KEY"]
		if !given || got != want {
			t.Errorf("%s: got %#v, want %#v", text, got, want)
		}
	}
}

func TestComputedMapsKeepTheirSecrets(t *testing.T) {
	vm := settingsOf(mustLoad(t,
		inVM(`context = merge({ A = 1 }, { B = env("PW") })`+"\n"+`tags = sensitive({ C = "x" })`)).Blocks[0])
	a := vm["context.A"]
	b := vm["context.B"]
	c := vm["tags.C"]
	if a != value.Plain("1") || b != value.Secret("s3cret") || c != value.Secret("x") {
		t.Errorf("got %#v, %#v and %#v", a, b, c)
	}
}

const everyKind = `# Grüße
vm "web" {
  desired_state = "Running"
  timeout       = "1h 30m"
  context = {
    SCRIPT = <<-EOT
      a
      b
    EOT
  }
}
host "kvm1" {
  type            = "kvm"
  im_driver       = "custom"
  reserved_cpu    = 1.5
  reserved_memory = "-10 %"
}
user_quotas "ann" {
  vm {
    clusters = ["blue", 7]
    memory   = "1GB"
    vms      = null
  }
}`

func TestEveryKindOfBlock(t *testing.T) {
	var got strings.Builder
	for _, block := range mustLoad(t, everyKind).Blocks {
		for _, setting := range block.Settings {
			fmt.Fprintf(&got, "%d %s %q\n", setting.Line, setting.Field, setting.Value)
		}
	}
	const want = `3 state "running"
4 timeout "1h30m"
6 context.SCRIPT "a\nb\n"
14 im_driver "custom"
15 reserved_cpu "150"
16 reserved_memory "-10%"
13 vm_driver "kvm"
21 vm[blue,7].memory "1024"
22 vm[blue,7].vms "(none)"
`
	if got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	encoded := func(text string) string {
		data, err := json.Marshal(mustLoad(t, text))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyKind)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"BOM": "\ufeff" + everyKind, "CRLF": strings.ReplaceAll(everyKind, "\n", "\r\n"), "UTF-16": utf16,
		"CR":   strings.ReplaceAll(everyKind, "\n", "\r"),
		"tabs": strings.ReplaceAll(everyKind, "  ", "\t"), "blank lines at the end": everyKind + "\n\n \n",
	} {
		if encoded(text) != encoded(everyKind) {
			t.Errorf("%s gives another request", name)
		}
	}
}

func TestFaultsHaveLineCauseAndRemedy(t *testing.T) {
	inQuota := func(line string) string { return "user_quotas \"ann\" {\n" + line + "\n}" }
	inHost := func(line string) string { return "host \"kvm1\" {\n" + line + "\n}" }
	for text, want := range map[string]string{
		inVM(`memory = 4GB`):                        `Write "4GB"`,
		inVM(`memory = "1,5GB"`):                    `without separators`,
		inVM(`memory = "2.000"`):                    `without separators`,
		inVM(`memory = "0.1GB"`):                    `Give "103MB"`,
		inVM(`memory = 0`):                          `from 1 MB`,
		inVM(`memory = 1e30`):                       `to 2047 TB`,
		inVM(`memory = null`):                       `cannot be removed with null`,
		inVM(`memory = env("PW")`):                  `cannot hold a secret`,
		inVM(`cpu = "NaN"`):                         `number of CPUs`,
		inVM(`vcpu = 1.5`):                          `whole number`,
		inVM(`timeout = 600`):                       `with its unit`,
		inVM(`desired_state = running`):             `Write "running"`,
		inVM(`desired_state = "powerof"`):           `Did you mean "poweroff"`,
		inVM(`state = "running"`):                   `Did you mean "desired_state"`,
		inVM(`restart_on_change = "yes"`):           `true or false`,
		inVM(`context { A = 1 }`):                   `context = { ... }`,
		inVM(`context = null`):                      `must be a map`,
		inVM(`context = { A = 1, a = 2 }`):          `also given at line 2`,
		inVM(`context = { A = ["x"] }`):             `use join`,
		inVM(`context = { A = "${HOME}" }`):         `write $${`,
		inVM(`context = { PASSWORD = s3cret }`):     `needs quotes`,
		inVM(`context = { A = env("UNSET") }`):      `UNSET is not set`,
		inVM(`context = { A = env(env("PW")) }`):    `is not set`,
		inVM(`context = { A = file(env("PW")) }`):   `path is a secret`,
		inVM(`context = { (env("PW")) = 1 }`):       `cannot hold a secret`,
		inVM(`tags = { A = { x = 1 }[env("PW")] }`): `withheld`,
		inVM(`context = { A = file("gone.sh") }`):   `relative to the spec file`,
		inVM(`context = { A = file("logo.png") }`):  `use filebase64`,
		inVM(`context = { A = fil("x") }`):          `Did you mean "file"`,
		inVM(`os = { machin = "q35" }`):             `Did you mean "machine"`,
		inVM(`graphics = { lisen = "0.0.0.0" }`):    `write it in upper case`,
		inVM(`disk = { id = 0 }`):                   `without =`,
		inVM(`disk { size = 5 }`):                   `Give its id`,
		inVM("cpu\u00a0= 1"):                        `U+00A0`,
		inQuota(`vm { cpu = -1 }`):                  `Write "default"`,
		inQuota(`vm { vms = "1,000" }`):             `whole number`,
		inQuota(`vm { memroy = "4GB" }`):            `Did you mean "memory"`,
		inQuota(`vm { clusters = [] }`):             `cannot be empty`,
		inQuota(`vm { clusters = "blue" }`):         `must be a list`,
		inQuota(`network { leases = 1 }`):           `either id or name`,
		inQuota(`vm_quotas {}`):                     `Did you mean "vm"`,
		inHost(`status = "enable"`):                 `Did you mean "enabled"`,
		inHost(`reserved_cpu = "120%"`):             `up to "100%"`,
		"cluster \"a\" {\nnetworks = [\"lan\"]\n}":  `{ add = [...] }`,
		"cluster \"a\" {\nhosts = []\n}":            `Hosts name their cluster`,
		"\nvm {}":                                   `needs one name`,
		"\ndefault_user_quotas \"x\" {}":            `takes no name`,
		"\nuser_quota \"x\" {}":                     `Did you mean "user_quotas"`,

		inVM("cpu = " + strings.Repeat("(", 100_000)): `nested more than`,
		inVM("cpu = " + strings.Repeat("-", 100_000)): `1000 operators`,
	} {
		_, findings := load(text)
		if len(findings) != 1 {
			t.Errorf("%.80s: got %+v, want one finding", text, findings)
			continue
		}
		f := findings[0]
		said := core.Sentences(f.Message, f.Remedy).String()
		if f.Origin.String() != "specs/a.hcl:2" || f.Remedy.IsZero() || !strings.Contains(said, want) ||
			strings.Contains(said, "s3cret") {
			t.Errorf("%.80s: got %s: %s, want %q", text, f.Origin, said, want)
		}
	}
}

func TestAnEmptyPasswordIsRefused(t *testing.T) {
	_, findings := load(`user "a" { password = "" }`)
	if len(findings) != 1 || !strings.Contains(findings[0].Message.String(), "cannot be empty") {
		t.Errorf("got %+v", findings)
	}
}

func TestWhatCouldHitTheWrongObjectIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`user_quotas "a" { zones = [] }`: "cannot be empty", `host "a" { delete = "maybe" }`: "delete cannot be",
		inVM(`pending = true`): "no template",
		inVM(`delete = true`):  "only by id",
		"vms \"a\" {\nmatch = { name = \"*\" }\ndelete = true\n}": "only by id",
	} {
		request, findings := load(text)
		if len(findings) != 1 || !strings.Contains(findings[0].Message.String(), want) || len(request.Blocks) > 0 {
			t.Errorf("%s: got %+v", text, findings)
		}
	}
}

func TestFilesThatAreRefusedWhole(t *testing.T) {
	_, findings := Load([]File{
		{Name: "a.xlsx"},
		{Name: "b.hcl", Data: make([]byte, MaxFileSize+1)},
		{Name: "c.hcl", Data: []byte("v\x00m\x00")},
	}, access)
	for i, want := range []string{"own format", "larger than 64 MB", "not UTF-8"} {
		if len(findings) != 3 || !strings.Contains(findings[i].Message.String(), want) {
			t.Errorf("got %+v, want %q", findings, want)
		}
	}
}

// Pieces must end between blocks, whatever stands where a piece's size runs out.
func TestALargeFileReadsLikeItsBlocks(t *testing.T) {
	lookalike := strings.Repeat("}\nvm \"é\" {}\n", 500)
	for name, block := range map[string]string{
		"plain":   inVM(`tags = { A = 1.10 }`),
		"heredoc": inVM("tags = {\nA = 1.10\nB = <<EOT\n" + lookalike + "EOT\n}"),
		"comment": "/*\n" + lookalike + "*/\n" + inVM(`tags = { A = 1.10 }`),
		"long":    inVM(`tags = { A = 1.10, B = "` + strings.Repeat("é", 3*pieceSize) + `" }`),
	} {
		block += "\n"
		count := 5*pieceSize/len(block) + 2
		lines := strings.Count(block, "\n")
		request, findings := load(strings.Repeat(block, count) + inVM("wrong = 1"))
		if len(request.Blocks) != count+1 || len(findings) != 1 || findings[0].Origin.Line != count*lines+2 {
			t.Fatalf("%s: %d VMs of %d, %.300v", name, len(request.Blocks), count+1, findings)
		}
		if got := settingsOf(request.Blocks[count-1])["tags.A"]; got != value.Plain("1.10") {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatWouldTakeTooLongIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"more than 200000 words": inVM("cpu = [" + strings.Repeat("1,", maxBlockTokens) + "]"),
		"too long to stand":      inVM("cpu = <<EOT\n" + strings.Repeat("a line of a script\n", 30_000) + "EOT"),
		"too many errors":        strings.Repeat("no {}\n", 100_000),
	} {
		_, findings := load(text)
		if len(findings) == 0 || !strings.Contains(findings[len(findings)-1].Message.String(), want) {
			t.Errorf("got %.300v, want %q", findings, want)
		}
	}
}
