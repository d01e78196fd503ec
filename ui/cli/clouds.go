package cli

import (
	"cmp"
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
	Server   string `json:"server,omitempty"`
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
				c.Endpoint = clouds.WithoutPassword(c.Endpoint)
				c.Server = clouds.WithoutPassword(c.Server)
				c.History = clouds.WithoutPassword(c.History)
				documents = append(documents,
					cloudDocument{c.Name, c.Endpoint, c.Server, c.AuthFile, c.History, c.ReadOnly, c.Colour})
				access := map[bool]string{true: "read-only", false: "read and write"}[c.ReadOnly]
				lines = append(lines,
					[]string{c.Name, preview.Safe(cmp.Or(c.Server, c.Endpoint)), access, c.Colour,
						preview.Safe(cmp.Or(c.History, "on the server"))})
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
