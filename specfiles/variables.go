package specfiles

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/spec"
)

// Inputs are what a command line says of the specs that it names.
type Inputs struct {
	Paths []string
	// Values are those of variables, each as NAME=VALUE, and ValueFiles the paths of files that have more.
	Values, ValueFiles []string
	// ChecksOnly is as in spec.Access.
	ChecksOnly bool
}

// values answers for the variables of one reading.
type values struct {
	given    map[string]string
	declared []string
}

func (in Inputs) values() (*values, error) {
	v := &values{given: map[string]string{}}
	for _, pair := range in.Values {
		name, text, hasValue := strings.Cut(pair, "=")
		if !hasValue {
			return nil, errors.New("--var takes NAME=VALUE")
		}
		v.given[name] = text
	}
	return v, nil
}

// before gives an answer that goes by the command line, and else asks the other.
func (v *values) before(other func(spec.Variable) (string, bool)) func(spec.Variable) (string, bool) {
	return func(variable spec.Variable) (string, bool) {
		v.declared = append(v.declared, variable.Name)
		if text, isGiven := v.given[variable.Name]; isGiven {
			return text, true
		}
		return other(variable)
	}
}

// unused gives a fault for each value whose variable no spec has declared.
func (v *values) unused() (faults []core.Finding) {
	for name := range core.Sorted(v.given) {
		if !slices.Contains(v.declared, name) {
			fault := spec.NoSuchVariable(name, v.declared)
			faults = append(faults, fault.Finding(core.CodeInvalidSpec, core.Origin{Source: "--var"}))
		}
	}
	return faults
}

// files reads the specs, and then the files of values. One of those that lies among the specs is no spec.
func (in Inputs) files(stdin io.Reader) ([]spec.File, error) {
	files, err := Read(stdin, in.Paths...)
	for _, path := range in.ValueFiles {
		files = slices.DeleteFunc(files, func(f spec.File) bool {
			return filepath.Clean(f.Name) == filepath.Clean(path)
		})
		data, unread := readFile(path)
		files = append(files, spec.File{Name: path, Data: data, HasValues: true})
		err = errors.Join(err, unread)
	}
	return files, err
}
