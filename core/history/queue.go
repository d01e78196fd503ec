package history

import (
	"time"

	"oneplan/core"
)

// Login is a token that a server has made for a user, so that it can carry out that user's runs.
// One server at a time holds it, and with it the entries of the queue that name it.
type Login struct {
	ID, Cloud string
	// Sealed holds the token. Only the server's key opens it.
	Sealed string
	// IsHeld says that the history has been restored or copied since, so that another server may still use the token.
	IsHeld bool
}

// QueueEntry is a server's task to see an attempt through, and the runs that follow it by themselves.
type QueueEntry struct {
	ID, Cloud string
	// Login is the id of the one that its runs use.
	Login string
	// Sealed holds what the run was confirmed with, and its secrets. It is erased when the entry ends.
	Sealed string
	// Runs are those that it has begun, oldest first.
	Runs []core.RunID
	// Crashes counts, for each run and step, how often the server has died while that step was under way.
	Crashes map[string]int
	// IsHeld says that it waits for a person, because the history has been restored or copied.
	IsHeld bool
	// IsServed says that a live server holds its login.
	IsServed bool
	HasEnded bool
	// Problem is why the runs that were to follow have not, or "".
	Problem string
}

// QueueEnd is how an entry of the queue ends.
type QueueEnd struct {
	// Status and Why are for a run of the entry that is still live.
	Status RunStatus
	Why    core.Message
	// CancelledBy is set if that is why it ends.
	CancelledBy *Actor
	// Problem is kept with the entry.
	Problem string
}

// Pruning is the record of one removal of old runs and plans.
type Pruning struct {
	By Actor `json:"by"`
	// Before is the time up to which runs and plans were removed.
	Before time.Time `json:"before"`
	Runs   int       `json:"runs"`
	Plans  int       `json:"plans"`
	// Masked counts the kept plans of release 0.1 from which secrets in clear were removed.
	Masked int `json:"masked"`
}
