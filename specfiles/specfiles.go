// Package specfiles reads spec files, and the files that they name, from the disk.
package specfiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/internal/panics"
	"oneplan/specfiles/specworker"
)

const stdinName = "<stdin>"

// Load reads the specs at the paths, within the limits for an operator's own files. It returns as soon as ctx ends.
func Load(
	ctx context.Context, stdin io.Reader, getenv func(string) string, in Inputs,
) (plan.Request, []core.Finding, error) {
	type outcome struct {
		request plan.Request
		faults  []core.Finding
	}
	// Reading a pipe cannot be cancelled.
	got, err := panics.Await(ctx, func() (outcome, error) {
		files, err := in.files(stdin)
		values, unclear := in.values()
		if err := errors.Join(err, unclear); err != nil {
			return outcome{}, err
		}
		access := Access(getenv)
		access.ChecksOnly = in.ChecksOnly
		access.Variable = values.before(access.Variable)
		request, faults, err := specworker.Load(ctx, files, access, specworker.ForOperator)
		return outcome{request, append(faults, values.unused()...)}, err
	})
	return got.request, got.faults, err
}

// Read reads files, folders of them and "-", which is stdin. It reports every path that it cannot read.
func Read(stdin io.Reader, paths ...string) ([]spec.File, error) {
	var files []spec.File
	var errs []error
	seen := map[string]bool{}
	for _, path := range paths {
		names, unread, err := specsAt(path)
		errs = append(errs, err)
		for _, name := range names {
			if seen[filepath.Clean(name)] {
				continue
			}
			seen[filepath.Clean(name)] = true
			file := spec.File{Name: name}
			file.Data, err = ReadPath(stdin, name)
			if name == "-" {
				file.Name = stdinName
			}
			files = append(files, file)
			errs = append(errs, err)
		}
		for _, name := range unread {
			if !slices.ContainsFunc(paths, func(given string) bool { return isWithin(given, name) }) {
				files = append(files, spec.File{Name: name, Unread: true})
			}
		}
	}
	return files, errors.Join(errs...)
}

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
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
	fromEnvironment := func(variable spec.Variable) (string, bool) {
		text := getenv(value.VariablePrefix + variable.Name)
		return text, text != "" && !variable.IsInFile
	}
	place := func(dir, path string) string {
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			return filepath.Join(getenv("HOME"), rest)
		}
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	// Without it, only a path that is made from path.module cannot be read.
	workDir, _ := os.Getwd()
	return spec.Access{
		Getenv:     getenv,
		Variable:   fromEnvironment,
		WorkDir:    workDir,
		ReadFile:   func(dir, path string) ([]byte, error) { return readFile(place(dir, path)) },
		ReadModule: func(dir, path string) ([]spec.File, error) { return readHCL(place(dir, path)) },
	}
}
