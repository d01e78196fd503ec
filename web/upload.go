package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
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

func readUploads(form *multipart.Form) (map[string][]byte, error) {
	files := map[string][]byte{}
	if form == nil || len(form.File["files"]) == 0 {
		return nil, errors.New("choose a file first")
	}
	for _, header := range form.File["files"] {
		if _, twice := files[header.Filename]; twice {
			return nil, fmt.Errorf("two of the files are called %.200s", header.Filename)
		}
		file, err := header.Open()
		if err != nil {
			return nil, err
		}
		files[header.Filename], err = io.ReadAll(file)
		err = errors.Join(err, file.Close())
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// upload takes one plan file, or specs with the files that they read.
func (v *visit) upload() error {
	files, err := readUploads(v.r.MultipartForm)
	if err != nil {
		return v.showPlans(http.StatusUnprocessableEntity, sentence(err.Error()))
	}
	var specs []spec.File
	var specNames []string
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		ending := strings.ToLower(path.Ext(name))
		if slices.Contains([]string{".hcl", ".csv", ".xlsx", ".xls", ".ods"}, ending) {
			specs = append(specs, spec.File{Name: name, Data: files[name]})
			specNames = append(specNames, name)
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
			if spec.HasValues(name) {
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
func (s *Server) fromUploads(specs []spec.File, files map[string][]byte) app.Load {
	return func(answer func(app.Question) string) (plan.Request, []core.Finding, error) {
		s.parsing <- struct{}{}
		defer func() { <-s.parsing }()
		// A browser sends no folders, so two paths with one last name could not be told apart.
		pathOf := map[string]string{}
		getenv := func(name string) string { return answer(app.EnvQuestion(name)) }
		variable := func(declared spec.Variable) (string, bool) {
			text := answer(app.VariableQuestion(declared))
			return text, text != declared.Default
		}
		access := spec.Access{Getenv: getenv, Variable: variable, ReadFile: func(_, named string) ([]byte, error) {
			name := path.Base(named)
			if _, uploaded := files[name]; !uploaded {
				return nil, fmt.Errorf("%s is not among the uploaded files, and the dashboard reads no others", name)
			}
			if other := pathOf[name]; other != "" && other != path.Clean(named) {
				return nil, fmt.Errorf("%s and %s would both be the uploaded %s", other, named, name)
			}
			pathOf[name] = path.Clean(named)
			return files[name], nil
		}}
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
