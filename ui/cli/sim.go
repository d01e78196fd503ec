package cli

import (
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"oneplan/core"
	"oneplan/core/preview"
)

func (a *App) simCommand() *cobra.Command {
	var address, release string
	var zones []string
	cmd := &cobra.Command{
		Use:   "sim",
		Short: "Serve a simulated oned",
		Args:  cobra.NoArgs,
		Long: "Serves a freshly installed simulated oned until it is interrupted; with --demo, the demo's cloud.\n" +
			"Its credentials are oneadmin:oneadmin, and it keeps nothing.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			var names []string
			addresses := []string{address}
			for _, zone := range zones {
				name, at, _ := strings.Cut(zone, "=")
				names = append(names, name)
				addresses = append(addresses, at)
				if name == "" || at == "" {
					return errors.New("--zone takes NAME=ADDRESS, as in south=127.0.0.1:2634")
				}
			}
			servers, err := a.Simulate(release, a.demo, names)
			if err != nil {
				return err
			}
			serving, ctx := errgroup.WithContext(cmd.Context())
			for i, server := range servers {
				listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addresses[i])
				if err != nil {
					return fmt.Errorf("%w; choose another address with --listen or --zone", err)
				}
				if i == 0 {
					fmt.Fprintf(a.Stdout, "Simulating OpenNebula %s at http://%s/RPC2 for oneadmin:oneadmin\n", release,
						listener.Addr())
				} else {
					fmt.Fprintf(a.Stdout, "With a further zone: --zone-endpoint %s=http://%s/RPC2\n",
						preview.Safe(names[i-1]), listener.Addr())
				}
				serving.Go(func() error { return server.Serve(ctx, listener) })
			}
			return serving.Wait()
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:2633", "the `ADDRESS` to listen on")
	cmd.Flags().StringVar(&release, "one-version", a.Releases[0],
		"the `RELEASE` to simulate: "+core.List(a.Releases, "or"))
	cmd.Flags().StringArrayVar(&zones, "zone", nil,
		"also serve a further zone, given as `NAME=ADDRESS`; the first is called OpenNebula")
	return cmd
}
