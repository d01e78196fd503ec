package cli

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"oneplan/core"
)

func (a *App) simCommand() *cobra.Command {
	var address, release string
	cmd := &cobra.Command{
		Use: "sim", Short: "Serve a simulated oned", Args: cobra.NoArgs,
		Long: "Serves a freshly installed simulated oned until it is interrupted; with --demo, the demo's cloud.\n" +
			"Its credentials are oneadmin:oneadmin, and it keeps nothing.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := a.Simulate(release, a.demo)
			if err != nil {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", address)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.Stdout, "Simulating OpenNebula %s at http://%s/RPC2 for oneadmin:oneadmin\n", release, listener.Addr())
			return server.Serve(cmd.Context(), listener)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:2633", "the `ADDRESS` to listen on")
	cmd.Flags().StringVar(&release, "one-version", a.Releases[0], "the `RELEASE` to simulate: "+core.List(a.Releases, "or"))
	return cmd
}
