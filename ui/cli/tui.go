package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/cobra"

	"oneplan/ui"
)

// opensUI makes a command open the terminal UI, on the preview that review gives if that is set.
func (a *App) opensUI(
	cmd *cobra.Command, review func(ctx context.Context, args []string) (*ui.Source, error),
) *cobra.Command {
	var readOnly bool
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "browse, stage and save plans, but apply nothing")
	cmd.RunE = a.withBackend(func(ctx context.Context, backend Backend, args []string) (err error) {
		options := ui.Options{Demo: a.demo, Getenv: a.Getenv}
		if review != nil {
			options.Review, err = review(ctx, args)
			if err != nil {
				return err
			}
		}
		if _, isTerminal := descriptor(a.Stdin); !isTerminal || !a.takesEscapes(a.Stdout) {
			return errors.New(
				"the terminal UI needs a terminal; for scripts there are plan and apply, see onetui --help")
		}
		if options.Place, err = placeOf(ctx, backend, readOnly); err != nil {
			return err
		}
		others := &otherClouds{App: a, readOnly: readOnly}
		defer others.close()
		if !a.demo {
			options.Clouds = a.cloudNames()
			options.OpenCloud = others.open
		}
		session, err := ui.Open(ctx, options, tea.WithInput(a.Stdin), tea.WithOutput(a.Stdout))
		if err != nil {
			return err
		}
		return session.Run(a.Stderr)
	})
	return cmd
}

func placeOf(ctx context.Context, backend Backend, readOnly bool) (ui.Place, error) {
	service, err := backend.Connect(ctx, readOnly || backend.named.ReadOnly)
	return ui.Place{Service: service, Colour: backend.named.Colour}, err
}

// otherClouds are those that the terminal UI switches to. They stay open until it ends.
type otherClouds struct {
	*App
	readOnly bool

	mu     sync.Mutex
	opened []Backend
}

func (o *otherClouds) open(ctx context.Context, name string) (ui.Place, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	// The zones and the server that the command line gives are those of the first cloud.
	o.zoneEndpoints = nil
	o.server = ""
	backend, err := o.App.open(ctx, name)
	if err != nil {
		return ui.Place{}, err
	}
	o.opened = append(o.opened, backend)
	return placeOf(ctx, backend, o.readOnly)
}

func (o *otherClouds) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, backend := range o.opened {
		if err := backend.Close(); err != nil {
			o.complain(err)
		}
	}
}

func (a *App) reviewCommand() *cobra.Command {
	cmd := a.opensUI(&cobra.Command{
		Use:   "review PATH... | FILE.json",
		Short: "Open specs or a plan file in the terminal UI's preview",
		Args:  needsPaths,
	}, func(ctx context.Context, paths []string) (*ui.Source, error) {
		title := strings.Join(paths, ", ")
		if len(paths) == 1 && isPlanFile(paths[0]) {
			plan, facts, err := a.readPlan(paths[0])
			return ui.PlanFile(title, plan, facts), cmp.Or(err, a.refuseVariables())
		}
		request, faults, err := a.loadSpecs(ctx, paths)
		if err != nil {
			return nil, err
		}
		if len(faults) > 0 {
			a.showFaults(faults)
			return nil, exitFailure
		}
		return ui.Specs(title, request), nil
	})
	a.addVariables(cmd)
	return cmd
}
