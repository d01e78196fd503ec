package specfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oneplan/core/spec"
)

func isSpec(name string) bool {
	return slices.Contains([]string{".hcl", ".csv"}, strings.ToLower(filepath.Ext(name)))
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// specsAt gives the path itself or, for a folder, its spec files that are not hidden. unread is what else in that
// folder someone could expect to be read: Terraform files, and folders with specs.
func specsAt(path string) (names, unread []string, err error) {
	if info, _ := os.Stat(path); path == "-" || info == nil || !info.IsDir() {
		return []string{path}, nil, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		name := filepath.Join(path, entry.Name())
		switch {
		case isHidden(entry.Name()):
		case entry.IsDir() && holdsSpecs(name), !entry.IsDir() && spec.IsTerraform(name):
			unread = append(unread, name)
		case !entry.IsDir() && isSpec(name):
			names = append(names, name)
		}
	}
	if err != nil || len(names) > 0 {
		return names, unread, err
	}
	errs := []error{fmt.Errorf("%s holds no .hcl or .csv file", path)}
	for _, name := range unread {
		warning := spec.NotRead(name)
		errs = append(errs, fmt.Errorf("%s %s", warning.Message, warning.Remedy))
	}
	return nil, nil, errors.Join(errs...)
}

// holdsSpecs looks through a folder and those within it, but gives up on a very large tree.
func holdsSpecs(dir string) (found bool) {
	const mostEntries = 5000
	entries := 0
	// What cannot be read is passed over, so the walk gives no error.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil, entry.IsDir() && isHidden(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && !isHidden(entry.Name()) && (isSpec(entry.Name()) || spec.IsTerraform(entry.Name())):
			found = true
			return fs.SkipAll
		case entries > mostEntries:
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func isHCL(name string) bool { return strings.EqualFold(filepath.Ext(name), ".hcl") }

// readHCL reads the .hcl files of a folder that are not hidden.
func readHCL(folder string) (files []spec.File, _ error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := filepath.Join(folder, entry.Name()); !entry.IsDir() && !isHidden(entry.Name()) && isHCL(name) {
			data, err := readFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, spec.File{Name: name, Data: data})
		}
	}
	return files, fileError(folder, err)
}

// HCLFilesAt gives the path itself or, for a folder, the .hcl files in it and in all folders within it that are not
// hidden.
func HCLFilesAt(path string) (names []string, _ error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, fileError(path, err)
	}
	err := filepath.WalkDir(path+"/", func(name string, entry fs.DirEntry, err error) error {
		switch isSkipped := name != path+"/" && isHidden(filepath.Base(name)); {
		case err != nil:
			return fileError(name, err)
		case isSkipped && entry.IsDir():
			return fs.SkipDir
		case !isSkipped && !entry.IsDir() && isHCL(name):
			names = append(names, filepath.Clean(name))
		}
		return nil
	})
	return names, err
}
