// Command oneweb serves the dashboard.
package main

import (
	"fmt"
	"os"

	"oneplan/core/preview"
	"oneplan/internal/setup"
	"oneplan/internal/webcmd"
)

func main() {
	if err := webcmd.Command().ExecuteContext(setup.UntilInterrupted()); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", preview.Safe(err.Error()))
		os.Exit(1)
	}
}
