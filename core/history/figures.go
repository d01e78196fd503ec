package history

import "time"

// Figures are counts of what a history has of one cloud. They name no object.
type Figures struct {
	Runs map[RunStatus]int
	// Drift counts the places that differ from the watched specs.
	Drift int
	// Observed is the time of the last observation by an admin, or zero.
	Observed time.Time
}
