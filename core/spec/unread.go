package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"oneplan/core"
)

const terraformRemedy = "oneplan does not read Terraform files. onetui export writes what the cloud has as a spec, " +
	"and docs/coming-from.md explains the differences."

// IsTerraform reports whether a file's name is that of a Terraform configuration.
func IsTerraform(name string) bool {
	return slices.Contains([]string{".tf", ".tfvars", ".tofu"}, strings.ToLower(filepath.Ext(name)))
}

// NotRead gives the warning for a Terraform file, or a folder with specs, that lies among the specs and is passed over.
func NotRead(name string) core.Finding {
	warning := core.Finding{
		Code: core.CodeNotRead, Severity: core.Warning, Origin: core.Origin{Source: name},
		Message: name + " is not read.", Remedy: terraformRemedy,
	}
	if !IsTerraform(name) {
		warning.Message = "the specs in " + name + " are not read: folders within a folder are not searched."
		warning.Remedy = "To include them, give that folder too."
	}
	return warning
}
