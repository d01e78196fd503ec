// Command manual writes the man pages and the shell completions of both programs below a prefix.
package main

import (
	"cmp"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"oneplan/cmd/shared/setup"
	"oneplan/cmd/shared/webcmd"
	"oneplan/one/sim"
	"oneplan/ui/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual PREFIX")
	}
	onetui := &cli.App{Releases: sim.Releases, Version: setup.Release}
	if err := cmp.Or(write(os.Args[1], onetui.Command()), write(os.Args[1], webcmd.Command())); err != nil {
		log.Fatal(err)
	}
}

func write(prefix string, command *cobra.Command) error {
	const withDescriptions = true
	var failure error
	dir := func(name string) string {
		path := filepath.Join(prefix, "share", name)
		failure = cmp.Or(failure, os.MkdirAll(path, 0o755))
		return path
	}
	man := dir("man/man1")
	bash := dir("bash-completion/completions")
	zsh := dir("zsh/site-functions")
	fish := dir("fish/vendor_completions.d")
	name := command.Name()
	command.DisableAutoGenTag = true
	command.InitDefaultVersionFlag()
	return cmp.Or(
		failure, doc.GenManTree(command, &doc.GenManHeader{
			Section: "1",
			Source:  "oneplan " + setup.Release,
			Manual:  "oneplan",
		}, man),
		command.GenBashCompletionFileV2(filepath.Join(bash, name), withDescriptions),
		command.GenZshCompletionFile(filepath.Join(zsh, "_"+name)),
		command.GenFishCompletionFile(filepath.Join(fish, name+".fish"), withDescriptions),
	)
}
