// Package clouds reads the named clouds of the user's configuration file.
package clouds

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsimple"

	"oneplan/core"
	"oneplan/internal/textfile"
)

// Example is a file with one cloud.
const Example = `cloud "production" {
  endpoint  = "https://one.example.org/RPC2"
  auth_file = "~/.one/production"
  colour    = "red"
}
`

// ServerVariable names the oneweb that onetui works through.
const ServerVariable = "ONEPLAN_SERVER"

// Colours are those that a cloud can have.
var Colours = []string{"red", "green", "yellow", "blue", "magenta", "cyan"}

// Cloud is one block of the file. The zero Cloud stands for the one that the environment gives.
type Cloud struct {
	Name     string            `hcl:"name,label"`
	Endpoint string            `hcl:"endpoint,optional"`
	Server   string            `hcl:"server,optional"`
	AuthFile string            `hcl:"auth_file"`
	Zones    map[string]string `hcl:"zones,optional"`
	History  string            `hcl:"history,optional"`
	TimeZone string            `hcl:"time_zone,optional"`
	ReadOnly bool              `hcl:"read_only,optional"`
	Colour   string            `hcl:"colour,optional"`
}

// File is the configuration. It has no clouds if it does not exist.
type File struct {
	Path   string
	Clouds []Cloud `hcl:"cloud,block"`
}

var nameForm = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// Load reads the file. Its paths are then absolute.
func Load(getenv func(string) string) (File, error) {
	home := getenv("HOME")
	folder := filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "oneplan")
	file := File{Path: filepath.Join(folder, "config.hcl")}
	data, err := os.ReadFile(file.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err := cmp.Or(err, hclsimple.Decode(file.Path, []byte(textfile.Decode(data)), nil, &file)); err != nil {
		return File{Path: file.Path}, err
	}
	absolute := func(path string) string {
		if rest, isInHome := strings.CutPrefix(path, "~/"); isInHome {
			return filepath.Join(home, rest)
		}
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	for i := range file.Clouds {
		cloud := &file.Clouds[i]
		if err := cloud.check(file.Clouds[:i]); err != nil {
			return File{Path: file.Path}, fmt.Errorf("%s: cloud %.70q: %w", file.Path, cloud.Name, err)
		}
		cloud.AuthFile = absolute(cloud.AuthFile)
		usualHistory := filepath.Join(StateFolder(getenv, home), "clouds", cloud.Name+".db")
		if cloud.Endpoint != "" && !strings.Contains(cloud.History, "://") {
			cloud.History = absolute(cmp.Or(cloud.History, usualHistory))
		}
	}
	return file, nil
}

// StateFolder gives the folder for histories.
func StateFolder(getenv func(string) string, home string) string {
	return filepath.Join(cmp.Or(getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state")), "oneplan")
}

func (c Cloud) check(earlier []Cloud) error {
	switch {
	case !nameForm.MatchString(c.Name):
		return errors.New("a name has up to 64 letters, digits, dots, hyphens and underscores")
	case slices.ContainsFunc(earlier, func(other Cloud) bool { return other.Name == c.Name }):
		return errors.New("there are two of this name")
	case strings.TrimSpace(c.Endpoint+c.Server) == "" || c.AuthFile == "":
		// Either would be taken from the environment, and so be another cloud's.
		return errors.New("it needs an auth_file, and an endpoint or a server; these cannot be empty")
	case c.Colour != "" && !slices.Contains(Colours, c.Colour):
		return errors.New("a colour is " + core.List(Colours, "or"))
	}
	return nil
}

// Choose gives the cloud of a name. For no name it reads no file.
func Choose(getenv func(string) string, name string) (Cloud, error) {
	if name == "" {
		return Cloud{}, nil
	}
	file, err := Load(getenv)
	at := slices.IndexFunc(file.Clouds, func(cloud Cloud) bool { return cloud.Name == name })
	if at < 0 {
		return Cloud{}, cmp.Or(err, fmt.Errorf("%s has no cloud %.70q; onetui clouds lists them", file.Path, name))
	}
	return file.Clouds[at], nil
}

// Getenv gives the environment with the cloud's own settings in place of those that it has.
func (c Cloud) Getenv(getenv func(string) string) func(string) string {
	var zones []string
	for name, endpoint := range core.Sorted(c.Zones) {
		zones = append(zones, name+"="+endpoint)
	}
	own := map[string]string{
		"ONE_XMLRPC":    c.Endpoint,
		"ONE_AUTH":      c.AuthFile,
		"ONEPLAN_CLOUD": c.Name,
		"ONEPLAN_DB":    c.History,
		"ONEPLAN_ZONES": strings.Join(zones, ","),

		core.TimeZoneVariable: c.TimeZone,
		ServerVariable:        c.Server,
	}
	return func(name string) string {
		if value, isOwn := own[name]; isOwn && c.Name != "" {
			return value
		}
		return getenv(name)
	}
}

// WithoutPassword gives an address as it may be shown. A path stays as it is.
func WithoutPassword(place string) string {
	if !strings.Contains(place, "://") {
		return place
	}
	address, err := url.Parse(place)
	if err != nil {
		return "(not an address)"
	}
	// PostgreSQL takes a password there too.
	address.RawQuery = ""
	return address.Redacted()
}
