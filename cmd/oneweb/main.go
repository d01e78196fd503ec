// Command oneweb serves the dashboard and the API, and carries out their runs.
package main

import (
	"oneplan/cmd/shared/webcmd"
)

func main() { webcmd.Main() }
