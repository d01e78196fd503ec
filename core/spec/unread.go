package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"oneplan/core"
)

var terraformRemedy = core.DefineText("spec.terraform",
	"oneplan does not read Terraform files. onetui export writes what the cloud has as a spec, and "+
		"docs/coming-from.md explains the differences.")

var valuesRemedy = core.DefineText("spec.values", "If it has the values of variables, give it with --var-file.")

// HasValues reports whether a file's name is the usual one for the values of variables.
func HasValues(name string) bool { return strings.EqualFold(filepath.Ext(name), ".tfvars") }

func remedyForUnread(name string) core.Message {
	if HasValues(name) {
		return valuesRemedy
	}
	return terraformRemedy
}

// IsTerraform reports whether a file's name is that of a Terraform configuration.
func IsTerraform(name string) bool {
	return slices.Contains([]string{".tf", ".tfvars", ".tofu"}, strings.ToLower(filepath.Ext(name)))
}

// NotRead gives the warning for a Terraform file, or a folder with specs, that lies among the specs and is passed over.
func NotRead(name string) core.Finding {
	problem := msgFolderNotRead.With(name)
	if IsTerraform(name) {
		problem = msgFileNotRead.With(name).Fix(remedyForUnread(name))
	}
	warning := problem.About(core.Ref{}, core.Warning)
	warning.Origin = core.Origin{Source: name}
	return warning
}

var (
	msgFolderNotRead = core.DefineFinding(core.CodeNotRead, "spec.folder-not-read",
		"the specs in %s are not read: folders within a folder are not searched.",
		"To include them, give that folder too.")
	msgFileNotRead = core.DefineFinding(core.CodeNotRead, "spec.file-not-read",
		"%s is not read.",
		"")
)
