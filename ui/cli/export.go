package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
)

const formatHCL, formatCSV = "hcl", "csv"

func (a *App) exportCommand() *cobra.Command {
	var chosen format
	cmd := &cobra.Command{
		Use: "export [KIND [NAME...]]", Short: "Print the cloud, or a part of it, as a spec",
		Long: "Prints the cloud as HCL, without secrets or what the server generates.\nKIND is " + core.List(browse.ExportedKinds, "or") + ".\n" +
			"A NAME may be an id, or have * in it. For quotas, NAME:FAMILY gives one family: vm, datastore, network or image.",
		Example: "  onetui export > cloud.hcl\n  onetui export vm 'web-*'\n  onetui export user_quotas 123:image\n  onetui export user_quotas --format csv",
		RunE: a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
			kinds := browse.ExportedKinds
			if len(args) > 0 {
				if kinds, args = []core.Kind{core.Kind(args[0])}, args[1:]; !slices.Contains(browse.ExportedKinds, kinds[0]) {
					return fmt.Errorf("there is no kind %q. %s", kinds[0], core.DidYouMean(kinds[0], browse.ExportedKinds, "There are "+core.List(browse.ExportedKinds, "and")+"."))
				}
			}
			if _, areOwners := core.DefaultsOf[kinds[0]]; chosen.name == formatCSV && !areOwners {
				return errors.New("CSV is for user_quotas or group_quotas")
			}
			cloud, err := backend.Connect(ctx, core.NoID)
			if err != nil {
				return err
			}
			draft, omissions, err := browse.Export(ctx, backend.Engine, cloud, kinds, args)
			if err != nil {
				return err
			}
			for _, omission := range omissions {
				fmt.Fprintln(a.Stderr, a.painter(a.Stderr)(preview.Careful, "Warning:"), preview.Safe(omission))
			}
			if chosen.name == formatCSV {
				_, err = a.Stdout.Write(draft.CSV(kinds[0]))
			} else {
				_, err = a.Stdout.Write(draft.HCL())
			}
			return err
		}),
	}
	chosen.addTo(cmd, formatHCL, formatCSV)
	return cmd
}
