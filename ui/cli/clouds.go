package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"oneplan/core/preview"
	"oneplan/internal/clouds"
	"oneplan/ui"
)

// cloudDocument is what clouds --json prints for each.
type cloudDocument struct {
	Name     string `json:"name"`
	Endpoint string `json:"endpoint"`
	AuthFile string `json:"auth_file"`
	History  string `json:"history"`
	ReadOnly bool   `json:"read_only"`
	Colour   string `json:"colour,omitempty"`
}

func (a *App) cloudsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "clouds",
		Short: "List the named clouds, which --cloud chooses from",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			file, err := clouds.Load(a.Getenv)
			if err != nil {
				return err
			}
			documents := []cloudDocument{}
			lines := [][]string{{"NAME", "ENDPOINT", "ACCESS", "COLOUR", "HISTORY"}}
			for _, c := range file.Clouds {
				documents = append(documents,
					cloudDocument{c.Name, c.ShownEndpoint(), c.AuthFile, c.History, c.ReadOnly, c.Colour})
				access := map[bool]string{true: "read-only", false: "read and write"}[c.ReadOnly]
				lines = append(lines,
					[]string{c.Name, preview.Safe(c.ShownEndpoint()), access, c.Colour, preview.Safe(c.History)})
			}
			switch {
			case asJSON:
				return writeJSON(a.Stdout, documents)
			case len(documents) == 0:
				_, err = fmt.Fprintf(a.Stdout, "No cloud has a name yet. Add one to %s:\n\n%s",
					preview.Safe(file.Path), clouds.Example)
				return err
			}
			return writeTable(a.Stdout, lines)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array, each with name")
	return cmd
}

func (a *App) cloudNames() (names []string) {
	// A file that cannot be read is told of when a cloud is chosen from it.
	file, _ := clouds.Load(a.Getenv)
	for _, cloud := range file.Clouds {
		names = append(names, cloud.Name)
	}
	return names
}

// cloudLabel gives a cloud's name in its colour, for standard error.
func (a *App) cloudLabel(cloud clouds.Cloud) string {
	if !a.takesEscapes(a.Stderr) || a.Getenv("NO_COLOR") != "" {
		return cloud.Name
	}
	return ui.InColour(cloud.Colour, cloud.Name)
}

// open gives the backend for the cloud of a name or, for none, the one that the environment gives.
func (a *App) open(ctx context.Context, name string) (Backend, error) {
	if a.demo && name != "" {
		return Backend{}, errors.New("--demo and --cloud each choose a cloud; give one of them")
	}
	cloud, err := clouds.Choose(a.Getenv, name)
	if err != nil {
		return Backend{}, err
	}
	backend, err := a.Open(ctx, a.demo, cloud.Getenv(a.Getenv), a.zoneEndpoints)
	if err == nil {
		backend.From = a.From
		backend.named = cloud
	}
	return backend, err
}
