package core

import "time"

// Load is what the server's monitoring has measured of a VM or a host, oldest first.
type Load struct {
	// CPU is in hundredths of one CPU, and Memory in KB.
	CPU    []Sample `json:"cpu,omitzero"`
	Memory []Sample `json:"memory,omitzero"`
}

// Sample is one measurement.
type Sample struct {
	At     time.Time `json:"at,omitzero"`
	Amount float64   `json:"amount,omitzero"`
}
