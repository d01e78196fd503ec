package core

import "time"

// Load is what the server's monitoring has measured of a VM or a host, oldest first.
type Load struct {
	// CPU is in hundredths of one CPU, and Memory in KB.
	CPU, Memory []Sample
}

// Sample is one measurement.
type Sample struct {
	At     time.Time
	Amount float64
}
