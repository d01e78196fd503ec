// Command oneweb serves the dashboard.
package main

import (
	"fmt"
	"os"

	"oneplan/cmd/shared/setup"
	"oneplan/cmd/shared/webcmd"
	"oneplan/core/preview"
)

func main() {
	if err := webcmd.Command().ExecuteContext(setup.UntilInterrupted()); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", preview.Safe(err.Error()))
		os.Exit(1)
	}
}
