package web_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnUploadsModulesReachOnlyTheUpload(t *testing.T) {
	d := newDashboard(t)
	outside := t.TempDir()
	d.check(os.WriteFile(filepath.Join(outside, "main.hcl"), []byte(`vm "xweb1" { tags = { A = "outside" } }`), 0o600))
	person := d.as(admin)
	const use = `module "m" { source = "../modules/team" }`
	person.Upload("repo/cloud/main.hcl", use, "repo/policies/a.hcl", `policy "a" { deny = "No." }`,
		"repo/cloud/note.txt", "of the specs", "repo/modules/team/note.txt", "of the module",
		"repo/modules/team/main.hcl", `vm "xweb1" { tags = { A = file("${path.module}/note.txt") } }`).
		Apply().Ends("succeeded")
	d.holds(1, "USER_TEMPLATE/A", "of the module")

	person.Upload("main.hcl", `module "m" { source = "../../../../../../..`+outside+`" }`).
		Shows("is not among the uploaded files").Lacks(`"outside"`)
	person.Upload("repo/cloud/main.hcl", use,
		"repo/modules/team/main.hcl", `vm "xweb1" { tags = { A = file("`+outside+`/main.hcl") } }`).
		Shows("is not among the uploaded files").Lacks(`"outside"`)
	person.Upload("repo/a/main.hcl", tagWeb1, "repo/b/main.hcl", tagWeb1).Shows("specs in repo/a and repo/b")
}
