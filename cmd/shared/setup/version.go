package setup

import (
	"fmt"
	"runtime/debug"
)

// Release is the one that this source is, or leads up to.
const Release = "0.2.0"

// Version gives the release and, for a build from a clone, its commit.
func Version() string {
	settings := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			settings[setting.Key] = setting.Value
		}
	}
	if settings["vcs.revision"] == "" {
		return Release
	}
	if settings["vcs.modified"] == "true" {
		return fmt.Sprintf("%s (%.12s, modified)", Release, settings["vcs.revision"])
	}
	return fmt.Sprintf("%s (%.12s)", Release, settings["vcs.revision"])
}
