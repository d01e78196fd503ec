// Package specfiles reads spec files, and the files that they name, from the disk.
package specfiles

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oneplan/core/planfile"
	"oneplan/core/spec"
)

const stdinName = "<stdin>"

// Read reads files, folders of them and "-", which is stdin. It reports every path that it cannot read.
func Read(stdin io.Reader, paths ...string) ([]spec.File, error) {
	var files []spec.File
	var errs []error
	seen := map[string]bool{}
	for _, path := range paths {
		names, err := specsAt(path)
		errs = append(errs, err)
		for _, name := range names {
			if seen[filepath.Clean(name)] {
				continue
			}
			seen[filepath.Clean(name)] = true
			file := spec.File{Name: name}
			if file.Data, err = ReadPath(stdin, name); name == "-" {
				file.Name = stdinName
			}
			files, errs = append(files, file), append(errs, err)
		}
	}
	return files, errors.Join(errs...)
}

// specsAt gives the path itself or, for a folder, its spec files that are not hidden.
func specsAt(path string) ([]string, error) {
	if info, _ := os.Stat(path); path == "-" || info == nil || !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	var names []string
	for _, entry := range entries {
		isSpec := slices.Contains([]string{".hcl", ".csv"}, strings.ToLower(filepath.Ext(entry.Name())))
		if isSpec && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no .hcl or .csv file; folders within it are not searched", path)
	}
	return names, err
}

// readLimited reads one byte more than a spec or a plan may hold, so that too large a one shows.
func readLimited(from io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(from, max(spec.MaxFileSize, planfile.MaxSize)+1))
}

// ReadPath reads one file, or stdin for "-".
func ReadPath(stdin io.Reader, path string) ([]byte, error) {
	if path == "-" {
		return readLimited(stdin)
	}
	return readFile(path)
}

func readFile(path string) (data []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		data, err = readLimited(file)
	}
	return data, fileError(path, err)
}

// fileError names the user's path and the cause, without the system call.
func fileError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// Access lets a spec read this machine's files, and variables through getenv.
func Access(getenv func(string) string) spec.Access {
	return spec.Access{Getenv: getenv, ReadFile: func(dir, path string) ([]byte, error) {
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			path = filepath.Join(getenv("HOME"), rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return readFile(path)
	}}
}
