package web

import (
	"context"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/secret"
	"oneplan/core/spec"
	"oneplan/specfiles/specworker"
)

// upload takes one plan file, or specs with the files that they read.
func (v *visit) upload() error {
	files, err := readUploads(v.r.MultipartForm)
	if err != nil {
		return v.showPlans(http.StatusUnprocessableEntity, sentence(err.Error()))
	}
	var specs []spec.File
	var specNames []string
	names := slices.Sorted(maps.Keys(files))
	root, err := files.root()
	if err != nil {
		return v.showPlans(http.StatusUnprocessableEntity, sentence(err.Error()))
	}
	for _, name := range names {
		ending := strings.ToLower(path.Ext(name))
		switch {
		case path.Dir(name) == root && slices.Contains([]string{".hcl", ".csv", ".xlsx", ".xls", ".ods"}, ending):
			specs = append(specs, spec.File{Name: name, Data: files[name]})
			specNames = append(specNames, name)
		case ending == ".hcl" && (root == "." || strings.HasPrefix(name, root+"/")):
			specs = append(specs, spec.File{Name: path.Dir(name), Unread: true})
		}
	}
	terraform := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !spec.IsTerraform(name) })
	switch {
	case len(specs) == 0 && len(terraform) > 0:
		unread := spec.NotRead(terraform[0])
		return v.showPlans(http.StatusUnprocessableEntity, core.Sentences(unread.Message, unread.Remedy).String())
	case len(specs) > 0:
		for _, name := range terraform {
			file := spec.File{Name: name, Unread: true}
			if spec.HasValues(name) && path.Dir(name) == root {
				file = spec.File{Name: name, Data: files[name], HasValues: true}
			}
			specs = append(specs, file)
		}
		return v.plan(origin{
			load:  v.server.fromUploads(specs, files),
			title: titleOf(specNames...),
			back:  "/plans",
		})
	case len(files) == 1 && strings.EqualFold(path.Ext(names[0]), ".json"):
		return v.filePlanFile(names[0], files[names[0]])
	}
	return v.showPlans(http.StatusUnprocessableEntity,
		"Upload one plan file, which ends in .json, or specs, which end in .hcl or .csv.")
}

// fromUploads reads specs that can reach nothing but the other uploaded files, and what the user types.
func (s *Server) fromUploads(specs []spec.File, files uploads) app.Load {
	return func(answer func(app.Question) string) (plan.Request, []core.Finding, error) {
		s.parsing <- struct{}{}
		defer func() { <-s.parsing }()
		getenv := func(name string) string { return answer(app.EnvQuestion(name)) }
		variable := func(declared spec.Variable) (string, bool) {
			text := answer(app.VariableQuestion(declared))
			return text, text != declared.Default
		}
		access := spec.Access{Getenv: getenv, Variable: variable, ReadFile: files.reader(), ReadModule: files.module}
		return specworker.Load(s.ctx, specs, access, specworker.ForUpload)
	}
}

func (v *visit) filePlanFile(name string, data []byte) error {
	return v.start(name, "/plans", func(ctx context.Context, _ app.Listener) (string, error) {
		plan, err := v.server.decodePlan(data, v.site.SecretKeys)
		if err != nil {
			return "", err
		}
		return v.showSaved(v.app.SaveUpload(ctx, plan, titleOf(name)))
	})
}

func (s *Server) decodePlan(data []byte, keys secret.Keys) (*plan.Plan, error) {
	s.parsing <- struct{}{}
	defer func() { <-s.parsing }()
	plan, _, err := planfile.Decode(data, keys...)
	return plan, err
}
