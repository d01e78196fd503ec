package web

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"path"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/spec"
	"oneplan/internal/textfile"
)

// uploads are the files of one upload, by their paths. Only those of an uploaded folder have a folder in them.
type uploads map[string][]byte

func readUploads(form *multipart.Form) (uploads, error) {
	files := uploads{}
	if form == nil || len(form.File["files"]) == 0 {
		return nil, errors.New("choose a file first")
	}
	for _, header := range form.File["files"] {
		// The header's Filename lacks the folders. It has been parsed once already.
		_, parameters, _ := mime.ParseMediaType(header.Header.Get("Content-Disposition"))
		name := within(".", parameters["filename"])
		if _, twice := files[name]; twice {
			return nil, fmt.Errorf("two of the files are called %.200s", name)
		}
		if strings.Contains(name, "/.") {
			continue
		}
		file, err := header.Open()
		if err != nil {
			return nil, err
		}
		files[name], err = io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// within gives the path among the uploads that a spec in a folder means. It can lead nowhere else.
func within(dir, named string) string {
	if path.IsAbs(named) {
		dir = "."
	}
	return path.Join(".", path.Join("/", dir, named))
}

func isHCL(name string) bool { return strings.EqualFold(path.Ext(name), ".hcl") }

var (
	moduleSource = regexp.MustCompile(`\bsource\s*=\s*"(\.\.?/[^"]*)"`)
	policyBlock  = regexp.MustCompile(`(?m)^policy\s+"`)
)

// root gives the folder of the specs: the highest that has some, and is no module and no folder of policies.
func (u uploads) root() (string, error) {
	depths := map[string]int{}
	var others []string
	for name, data := range u {
		if !isHCL(name) {
			continue
		}
		dir := path.Dir(name)
		depths[dir] = strings.Count(name, "/")
		text := textfile.Decode(data)
		for _, match := range moduleSource.FindAllStringSubmatch(text, -1) {
			others = append(others, within(dir, match[1]))
		}
		if policyBlock.MatchString(text) {
			others = append(others, dir)
		}
	}
	if len(depths) > 1 {
		maps.DeleteFunc(depths, func(dir string, _ int) bool { return slices.Contains(others, dir) })
	}
	if len(depths) == 0 {
		return ".", nil
	}
	highest := slices.Min(slices.Collect(maps.Values(depths)))
	maps.DeleteFunc(depths, func(_ string, depth int) bool { return depth > highest })
	roots := slices.Sorted(maps.Keys(depths))
	if len(roots) > 1 {
		return "", fmt.Errorf("there are specs in %.500s; upload one of those folders, with its modules",
			core.Some(roots))
	}
	return roots[0], nil
}

// module implements spec.Access.ReadModule.
func (u uploads) module(dir, named string) (files []spec.File, _ error) {
	folder := within(dir, named)
	for name, data := range core.Sorted(u) {
		if path.Dir(name) == folder && folder != dir && isHCL(name) {
			files = append(files, spec.File{Name: name, Data: data})
		}
	}
	if files == nil {
		return nil, fmt.Errorf("%.200s is not among the uploaded files; upload the folder that has the specs and "+
			"their modules", named)
	}
	return files, nil
}

// reader gives a spec.Access.ReadFile. Among files that came without folders, a path means the one of its last name.
func (u uploads) reader() func(dir, named string) ([]byte, error) {
	hasFolder := func(name string) bool { return strings.Contains(name, "/") }
	hasFolders := slices.ContainsFunc(slices.Collect(maps.Keys(u)), hasFolder)
	pathOf := map[string]string{}
	return func(dir, named string) ([]byte, error) {
		whole := within(dir, named)
		name := whole
		if !hasFolders {
			name = path.Base(whole)
		}
		if _, isUploaded := u[name]; !isUploaded {
			return nil, fmt.Errorf("%s is not among the uploaded files, and the dashboard reads no others", name)
		}
		meant := strings.TrimPrefix(path.Clean(named), "/")
		if other := pathOf[name]; !hasFolders && other != "" && other != meant {
			return nil, fmt.Errorf("%s and %s would both be the uploaded %s", other, named, name)
		}
		pathOf[name] = meant
		return u[name], nil
	}
}
