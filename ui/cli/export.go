package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kinds"
	"oneplan/core/spec"
)

const formatHCL, formatCSV = "hcl", "csv"

func (a *App) exportCommand() *cobra.Command {
	var chosen format
	var exact, portable bool
	cmd := &cobra.Command{
		Use:   "export [KIND [NAME...]]",
		Short: "Print the cloud, or a part of it, as a spec",
		Long: "Prints the cloud as HCL, without secrets or what the server generates.\nKIND is " +
			core.List(kinds.All.Names(), "or") + ".\n" +
			"A NAME may be an id, or have * in it. For quotas, NAME:FAMILY gives one family: vm, datastore, network " +
			"or image.",
		Example: "  onetui export > cloud.hcl\n  onetui export vm 'web-*'\n  onetui export user_quotas 123:image\n  " +
			"onetui export user_quotas --format csv",
		ValidArgsFunction: a.completeKindAndNames,
		RunE: a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
			form := app.AsItIs
			switch {
			case portable:
				form = app.Portable
			case exact:
				form = app.Exact
			}
			return a.export(ctx, backend, args, chosen.name, form)
		}),
	}
	chosen.addTo(cmd, formatHCL, formatCSV)
	cmd.Flags().BoolVar(&exact, "exact", false,
		"write sets with only, and tags and context as complete, so that onetui drift finds additions too")
	cmd.Flags().BoolVar(&portable, "portable", false,
		"write a spec that builds the same set-up on another cloud: no ids, and a variable for each secret and image")
	return cmd
}

func (a *App) export(
	ctx context.Context, backend Backend, args []string, formatName string, form app.ExportForm,
) error {
	of := kinds.All.Names()
	if len(args) > 0 {
		def, err := kindCalled(args[0])
		if err != nil {
			return err
		}
		of = []core.Kind{def.Kind}
		args = args[1:]
	}
	if formatName == formatCSV && !spec.HasTable(of[0]) {
		return errors.New("CSV is for user_quotas or group_quotas")
	}
	service, err := backend.service(ctx)
	if err != nil {
		return err
	}
	export, err := service.Export(ctx, of, args, form)
	if err != nil {
		return err
	}
	for _, omission := range export.Omissions {
		a.warn(omission)
	}
	if formatName == formatCSV {
		_, err = a.Stdout.Write(spec.CSV(export.Tables, of[0]))
	} else {
		_, err = a.Stdout.Write(export.HCL())
	}
	return err
}
