// Package app holds the use cases: plan, apply, renew, resume, undo, review and browse. The commands, the terminal UI
// and the dashboard call these and draw; they hold no rule of their own.
package app

import (
	"context"
	"errors"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/executor"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/policy"
)

// Cloud is one zone, as one caller sees it.
type Cloud = executor.Cloud

// Listener hears of progress. Calls to it never overlap.
type Listener = engine.Listener

// StaleError refuses a plan before its first write.
type StaleError = engine.StaleError

// Drift is something that a plan relies on and that has moved since.
type Drift = engine.Drift

// Connector gives the cloud of a zone or, for core.NoID, that of the configured endpoint.
type Connector func(ctx context.Context, zone core.ID) (Cloud, error)

// Store is the history.
type Store interface {
	engine.Journal
	Memory
	QueueStore
	Upkeep
	// Runs gives the selected runs, newest first. Request gives what a run's plan was made from, or nil.
	Runs(ctx context.Context, filter history.RunFilter) ([]*history.Run, error)
	Request(ctx context.Context, plan core.PlanID) (*plan.Request, error)
	// RunOfPlan gives the run that a plan has had, also if that has been pruned, or "".
	RunOfPlan(ctx context.Context, plan core.PlanID) (core.RunID, error)
	// ResultsAfter gives what the last attempt of a run has recorded after a place in the journal, and the next place.
	ResultsAfter(ctx context.Context, run core.RunID, place int64) ([]history.StepResult, int64, error)
	OpenObjects(ctx context.Context, cloud string) ([]history.OpenObject, error)
	AddSignal(ctx context.Context, run core.RunID, signal history.Signal) error
	// RecordMissed writes down that the process of a waiting run has died. Of several callers, just one is the first.
	RecordMissed(ctx context.Context, run core.RunID) (isFirst bool, err error)
	Timings(ctx context.Context, cloud string) (plan.Timings, error)

	// RecordTask notes why a task fails. An empty cause says that it no longer does.
	RecordTask(ctx context.Context, cloud string, task core.Task, cause string) error
	FailingTasks(ctx context.Context, cloud string) ([]core.FailingTask, error)

	// SavePlan keeps a plan, unless there is one with its id.
	SavePlan(ctx context.Context, saved *history.SavedPlan) error
	AddNeeds(ctx context.Context, plan core.PlanID, needs []history.Need) error
	AddContributors(ctx context.Context, plan core.PlanID, users []core.ID) error
	EraseSecrets(ctx context.Context, before time.Time) error
	AddReview(ctx context.Context, plan core.PlanID, review history.Review) error
	// SavedPlans gives the selected saved plans, newest first.
	SavedPlans(ctx context.Context, filter history.SavedPlanFilter) ([]*history.SavedPlan, error)
	// SaveFilter keeps a user's filter in place of any of that name. An empty filter removes the name.
	SaveFilter(ctx context.Context, cloud string, user core.ID, saved history.SavedFilter) error
	SavedFilters(ctx context.Context, cloud string, user core.ID) ([]history.SavedFilter, error)
	// UseCode is false if the user has given the one-time code of that period, or of a later one.
	UseCode(ctx context.Context, cloud string, user core.ID, period time.Time) (bool, error)
	// MarkSecret has the values at some places masked, as if runs had written them as secrets.
	MarkSecret(ctx context.Context, cloud string, zone core.ID, places []core.Place) error
}

// App is one history, and what holds for all who use it through this process. It is safe for concurrent use.
type App struct {
	Engine *engine.Engine
	// From names this program's account and machine in the history.
	From string
	// RequiresReview refuses every plan that no admin but its author has approved.
	RequiresReview bool
	// Policies, if set, gives a server's. It is called for each verdict, so that an edit of them holds at once.
	Policies func() ([]policy.File, error)
	// ReadPolicies is needed for those, and for a caller's own.
	ReadPolicies PolicyReader
	// Executor is nil but in a server that has operators.
	Executor *Executor
	// Notify, if set, must not wait.
	Notify func(Notice)

	// Queue is nil but in a server; see OpenQueue.
	Queue *Queue

	store Store
	// ownPolicyTurns bounds how many callers' own policies are read at once.
	ownPolicyTurns chan struct{}
}

// New gives the use cases for a history.
func New(store Store) *App {
	return &App{Engine: engine.New(store), store: store, ownPolicyTurns: make(chan struct{}, 2)}
}

// UseCode lets a one-time code count once among all servers that share the history.
func (a *App) UseCode(ctx context.Context, site core.Site, period time.Time) (isNew bool, _ error) {
	return a.store.UseCode(ctx, site.Cloud, site.Caller.ID, period)
}

// Session is one caller's use of one zone. It is the Service that works in this process.
type Session struct {
	*App
	// Cloud may be nil for a caller who only reads the History. Connect is needed for InZone.
	Cloud   Cloud
	Connect Connector
	// Address is that of a caller who has come through the API.
	Address string
	// ReadOnly refuses every run and every review.
	ReadOnly bool
	// HidesOthers shows a caller who is no admin only their own runs.
	// It is for people who cannot read the history's file.
	HidesOthers bool
	// OwnPolicies are the caller's; see WithPolicies.
	OwnPolicies []policy.File

	// denied holds the objects that a plan is to go without, because a policy denies their changes.
	denied core.LeftOut
	// ahead is set while a proposal is made.
	ahead policiesAhead
}

// ErrReadOnly refuses a run or a review in a session that may only read.
var ErrReadOnly = errors.New("this session is read-only")
