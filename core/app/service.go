package app

import (
	"context"
	"io"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/policy"
)

// Service is all that a front end can ask of a cloud and its history, as one caller in one zone. Session is the one
// that works in this process, and package api has one that asks a server. What goes in and out is plain data.
// The callbacks only hear of events, and stay with the caller. Session describes each method.
type Service interface {
	Site(ctx context.Context) (core.Site, error)
	Rules() Rules
	InZone(ctx context.Context, zone core.ID) (Service, error)
	Recent() Service
	WithPolicies(files []policy.File) Service

	Planning
	Running
	Reviewing
	Browsing
	Recording
}

// Planning writes nothing.
type Planning interface {
	Propose(ctx context.Context, source Source, listen Listener) (*Proposal, error)
	Recheck(ctx context.Context, saved *history.SavedPlan) (*Proposal, error)
	RenewalOfRun(ctx context.Context, run core.RunID) (Source, error)
	Estimate(ctx context.Context, p *Proposal, window plan.Window) ([]core.Finding, error)
	RoomForecastOf(ctx context.Context, p *Proposal) (RoomForecast, error)
	Outputs(ctx context.Context, p *Proposal) (plan.OutputValues, error)
	Unmanaged(ctx context.Context, p *Proposal, of []core.Kind) ([]core.Ref, error)
}

// Running changes the cloud.
type Running interface {
	MayApply(ctx context.Context, p *Proposal, asked plan.Window) (plan.Window, error)
	Apply(ctx context.Context, p *Proposal, c Confirmation, observer Observer) (*history.Run, error)
	Start(ctx context.Context, p *Proposal, c Confirmation) (core.RunID, error)
	Progress(ctx context.Context, run core.RunID, after Mark) (Progress, error)
	Signal(ctx context.Context, run core.RunID, signal history.SignalKind) error
}

// Reviewing keeps plans for others to read.
type Reviewing interface {
	SavePlan(ctx context.Context, p *Proposal, title core.Message) (*history.SavedPlan, error)
	SaveUpload(ctx context.Context, p *plan.Plan, title core.Message) (*history.SavedPlan, error)
	Submit(ctx context.Context, p *Proposal, submission Submission) (*history.SavedPlan, error)
	Decide(ctx context.Context, id core.PlanID, digest string, decision history.Decision, comment string) error
	SavedPlans(ctx context.Context, filter history.SavedPlanFilter) ([]*history.SavedPlan, error)
}

// Browsing reads the cloud.
type Browsing interface {
	List(ctx context.Context, defs []*kind.Def, page func([]kind.Listed)) error
	Look(ctx context.Context, def *kind.Def, ids []core.ID) ([]kind.Listed, error)
	Whole(ctx context.Context, item kind.Listed) (kind.Listed, error)
	Referred(ctx context.Context, def *kind.Def) (*core.Snapshot, error)
	Find(ctx context.Context, def *kind.Def, names []string) ([]core.Ref, error)
	UsesOf(ctx context.Context, object core.Ref) ([]core.Use, error)
	LoadOf(ctx context.Context, object core.Ref) (core.Load, error)
	Timeline(ctx context.Context, item kind.Listed) (Timeline, error)
	Check(ctx context.Context) ([]core.Finding, error)
	Problems(ctx context.Context) ([]core.Problem, Census, error)
	Changes(ctx context.Context, filter ChangeFilter) (*Changes, error)
	Export(ctx context.Context, of []core.Kind, names []string, form ExportForm) (Export, error)
}

// Recording reads and keeps up the history.
type Recording interface {
	Runs(ctx context.Context, filter history.RunFilter) ([]*history.Run, error)
	History(ctx context.Context, filter history.RunFilter) ([]*history.Run, error)
	Observe(ctx context.Context) (Observed, error)
	PruneObservations(ctx context.Context, before time.Time) (int, error)
	PruneRuns(ctx context.Context, before time.Time) (history.Pruning, error)
	Prunings(ctx context.Context) ([]history.Pruning, error)
	Backup(ctx context.Context, to io.Writer) error
	DismissTask(ctx context.Context, task core.Task) error
	MarkSecret(ctx context.Context, objects []kind.Listed, field core.Field) error
	SavedFilters(ctx context.Context) ([]history.SavedFilter, error)
	SaveFilter(ctx context.Context, saved history.SavedFilter) error
}

// Rules are what holds for every call to a service.
type Rules struct {
	ReadOnly       bool `json:"read_only"`
	RequiresReview bool `json:"requires_review"`
	// HasQueue says that runs belong to a server, and go on without whoever has started them.
	HasQueue bool `json:"has_queue"`
}

// Site tells who the caller is, and how the zone is set up.
func (s Session) Site(ctx context.Context) (core.Site, error) { return s.Cloud.Site(ctx) }

// Rules gives those of the session.
func (s Session) Rules() Rules {
	return Rules{ReadOnly: s.ReadOnly, RequiresReview: s.RequiresReview || s.isOperator(), HasQueue: s.Queue != nil}
}

// InZone gives the same caller's session in another zone.
func (s Session) InZone(ctx context.Context, zone core.ID) (_ Service, err error) {
	s.Cloud, err = s.Connect(ctx, zone)
	return s, err
}

// Recent gives a service for lists that keep themselves up to date. It may answer with what was read for the same
// user a moment ago. A Session reads everything anew.
func (s Session) Recent() Service { return s }

// LoadOf gives what the monitoring has kept of an object.
func (s Session) LoadOf(ctx context.Context, object core.Ref) (core.Load, error) {
	return s.Cloud.Load(ctx, object)
}

// from names the program and the machine in the history.
func (s Session) from() string {
	from := s.From
	if s.Address != "" {
		from += ", for " + s.Address
	}
	if _, isLent := s.Cloud.(lentCloud); isLent {
		from += ", with the executor's rights"
	}
	return from
}
