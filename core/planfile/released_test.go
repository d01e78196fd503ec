package planfile_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"oneplan/core"
	_ "oneplan/core/app" // which defines some of the messages
	"oneplan/core/planfile"
	"oneplan/core/preview"
)

func TestThePlanFilesOfRelease02OpenWholeAndHoldEveryKind(t *testing.T) {
	paths, _ := filepath.Glob("testdata/0.2/*.json") // the pattern is sound
	seen := map[core.Kind]bool{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		plan, _, err := planfile.Decode(data)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		current := fmt.Appendf(nil, `"format_version": %d`, planfile.Version)
		want := bytes.Replace(data, []byte(`"format_version": 2`), current, 1)
		if again, err := planfile.Encode(plan); err != nil || !bytes.Equal(again, want) {
			t.Errorf("%s has lost something, or the format has changed: %v\n%s", path, err, again)
		}
		// A message whose code has gone, or no longer fits its values, shows as that code.
		text := preview.Of(plan).Text(preview.Unpainted)
		for _, code := range regexp.MustCompile(`"code": "([a-z]+\.[a-z-]+)"`).FindAllStringSubmatch(string(data), -1) {
			if strings.Contains(text, code[1]) {
				t.Errorf("%s: the message %s has no words:\n%s", path, code[1], text)
			}
		}
		for _, change := range plan.Changes {
			seen[change.Object.Kind] = true
		}
	}
	for name := range strings.FieldsSeq(`vm user_quotas group_quotas host cluster user group network security_group
		image template vm_group acl vdc datastore`) {
		if !seen[core.Kind(name)] {
			t.Errorf("no file has a %s", name)
		}
	}
}
