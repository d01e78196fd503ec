package spec_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// table gives a file's limits on one line, or its first fault.
func table(text string) string {
	request, faults := spec.Load([]spec.File{{Name: "a.CSV", Data: []byte(text)}}, spec.Access{})
	if len(faults) > 0 {
		return fmt.Sprint(faults[0].Origin, " ", faults[0].Message)
	}
	var said []string
	for _, block := range request.Blocks {
		said = append(said, block.Name+":")
		for _, setting := range block.Settings {
			for _, of := range setting.Field.Of {
				said = append(said, strings.ToLower(of.Name))
			}
			said = append(said, fmt.Sprint(setting.Field.Key, "=", setting.Value))
		}
	}
	return strings.Join(said, " ")
}

func TestTheExampleTableReadsTheSameHoweverItIsSaved(t *testing.T) {
	data, err := os.ReadFile("../../examples/fleet/students.csv")
	if err != nil {
		t.Fatal(err)
	}
	const want = "alice: vms=8 cpu=4.5 memory=8192 running_vms=4 default size=102400 bob: cpu=2.5 memory=6144 " +
		"running_vms=default " +
		"ops: vms=unlimited cpu=12 memory=1572864 default size=2048"
	clean := string(data)
	header, rows, _ := strings.Cut(clean, "\n")
	german := strings.NewReplacer(",", ";", ".", ",").Replace(clean)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(strings.NewReplacer(",", "\t", "\n", "\r\n").Replace(clean))
	for way, text := range map[string]string{
		"clean": clean, "semicolons and decimal commas": german, "sep line": "sep=;\n" + german, "Unicode text": utf16,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end": strings.TrimSpace(clean),
		"capitals": strings.ToUpper(header) + "\n" +
			strings.NewReplacer("default", "Default", "GB", "gb").Replace(rows),
		"words":                 "User,VMs,CPU,Memory (MB),Running VMs,Datastore: default: Size\n" + rows,
		"empty rows":            "\n,,,,,\n" + strings.ReplaceAll(clean, "\n", "\n,,,,,\n\n"),
		"titles":                "Quotas \"spring\", 2027\nGroup,physics\n\n" + clean,
		"quoted decimal commas": strings.NewReplacer("4.5", `"4,5"`, "1.5TB", `"1,5 TB"`).Replace(clean),
		"all quoted":            regexp.MustCompile(`[^,\n]+`).ReplaceAllString(clean, `"$0"`),
		"blanks":                strings.ReplaceAll(clean, ",", " , "),
		"empty columns":         "," + strings.ReplaceAll(strings.TrimSpace(clean), "\n", ",,\n,") + ",,",
		"thousands":             strings.NewReplacer("6144", "6\u202f144", "2048", "2.048,00").Replace(german),
		"short rows":            strings.ReplaceAll(clean, ",\n", "\n"),
	} {
		if got := table(text); got != want {
			t.Errorf("%s: got %s", way, got)
		}
	}
}

func TestWhatIsUnclearInATableIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"user;memory\nann;2.048":       `a.CSV:2 memory is "2.048", which can mean 2048 or 2.048`,
		"user,cpu\nann,\"1,500\"":      "can mean 1500 or 1.5",
		"user,cpu,vms\nann,2,5,3":      "a.CSV:2 the row has 4 cells",
		"user,cpu,vms\nann,2,5,":       "the row has 4 cells",
		"user,cpu,\nann,2,5":           "its column has no name",
		"user,vms\nann,2.5":            "vms cannot be",
		"user,vms\nann,-1":             "vms cannot be",
		"user,cpu\nann,02-Mai":         "cpu cannot be",
		"user,memory\nann,1E+60":       "memory cannot be",
		"user,vms\n\n\n,3":             "a.CSV:4 the row names no user",
		"user,group,vms\nann,team,3":   "both a user and a group",
		"user,vms,VMS\nann,1,1":        "there twice",
		"user,vms,memroy\nann,1,1":     `no column "memroy"`,
		"user,vms,RAM\nann,1,1":        `no column "RAM"`,
		"user,email\nann,a":            "no column is a limit",
		"user,cpu (GB)\nann,1":         "no column",
		"user\nann":                    "no column is a limit",
		"name,vms\nann,1":              "no row names the columns",
		"ann,3\nuser,vms\nbob,1":       "a.CSV:1 this row has limits",
		"user,vms\n\"ann,1\nbob,2":     "a.CSV:2 a quote is not closed",
		"user,vms\nann,1\nj\xfcrgen,2": "a.CSV:3 the file is not UTF-8",
	} {
		if got := table(text); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestADownloadedTableHoldsNoFormulaAndReadsBack(t *testing.T) {
	var draft spec.Draft
	var want []string
	for id, name := range []string{"=1+1", "@a", "-b", "+c", "00123", "1e5", "MAR-1", "true", `e;=f`, `g,"h`} {
		draft.Put(spec.Setting{
			Object: core.Ref{Kind: model.KindUserQuotas, ID: core.ID(id), Name: name},
			Field:  core.Field{Section: model.FamilyVM, Key: "pci_dev"},
			Value:  value.Plain("1"),
		})
		want = append(want, name+": pci_dev=1")
	}
	request, _ := draft.Request()
	text := string(spec.CSV(request, model.KindUserQuotas))
	got := table(text)
	if got != strings.Join(want, " ") || regexp.MustCompile(`(?m)^"?([-=+@\d]|MAR|true)|^[^"].*;`).MatchString(text) {
		t.Errorf("got %s from\n%s", got, text)
	}
}

func TestWhatASpreadsheetAddsToATable(t *testing.T) {
	for text, want := range map[string]string{
		"user,Remarks,cpu\nann,\"new, until May\",4.5E+00":  "ann: cpu=4.5",
		"user;memory (GB)\nann;1,5E+00":                     "ann: memory=1536",
		"user,vms\n00123,1\n'00124,2\n\"=\"\"00125\"\"\",3": "00123: vms=1 00124: vms=2 00125: vms=3",
	} {
		if got := table(text); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}
