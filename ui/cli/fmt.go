package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/internal/privatefile"
	"oneplan/specfiles"
)

func (a *App) fmtCommand() *cobra.Command {
	var checksOnly bool
	cmd := &cobra.Command{
		Use:   "fmt PATH...",
		Short: "Give specs and policies the usual layout; this needs no cloud",
		Long: "Rewrites each .hcl file whose layout is not the usual one, and names it. Folders within a folder are\n" +
			"searched too. For -, it reads standard input and prints the result.",
		Args: needsPaths,
		RunE: func(_ *cobra.Command, paths []string) error { return a.formatAll(paths, checksOnly) },
	}
	cmd.Flags().BoolVar(&checksOnly, "check", false, "change nothing, and exit with 2 if a file would be rewritten")
	return cmd
}

func (a *App) formatAll(paths []string, checksOnly bool) error {
	var names []string
	for _, path := range paths {
		found, err := specfiles.HCLFilesAt(path)
		if err != nil && path != "-" {
			return err
		}
		names = append(names, found...)
	}
	var faults []core.Finding
	rewritten := map[string][]byte{}
	for _, name := range names {
		data, err := specfiles.ReadPath(a.Stdin, name)
		if err != nil {
			return err
		}
		formatted, own := spec.Format(spec.File{Name: name, Data: data})
		faults = append(faults, own...)
		switch {
		case name == "-" && !checksOnly && own == nil:
			_, err = a.Stdout.Write(formatted)
		case own == nil && !bytes.Equal(formatted, data):
			rewritten[name] = formatted
		}
		if err != nil {
			return err
		}
	}
	switch {
	case faults != nil:
		a.showFaults(faults)
		return exitFailure
	case names == nil:
		return errors.New("there is no .hcl file there")
	}
	for name, formatted := range core.Sorted(rewritten) {
		fmt.Fprintln(a.Stdout, preview.Safe(name))
		if checksOnly {
			continue
		}
		if err := rewrite(name, formatted); err != nil {
			return err
		}
	}
	if len(rewritten) > 0 && checksOnly {
		return exitChanges
	}
	return nil
}

// rewrite replaces a file whole or not at all. It keeps its mode, and a link to it.
func rewrite(name string, data []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if err := privatefile.Write(target, data); err != nil {
		return err
	}
	return os.Chmod(target, info.Mode().Perm())
}
