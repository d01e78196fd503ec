package api

import (
	"cmp"
	"context"
	"encoding/json"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/value"
)

// sourceInput is an app.Source, with what its JSON does not hold.
type sourceInput struct {
	app.Source
	OwnPolicies
	// PlanFile is the content of one, in place of a request.
	PlanFile json.RawMessage `json:"plan_file,omitzero"`
	// RequestSecrets are the texts of the secrets among the request's settings.
	RequestSecrets []requestSecret `json:"request_secrets,omitzero"`
	// Waits has planning wait for objects that are between states.
	Waits bool `json:"waits,omitzero"`
}

// requestSecret counts blocks and settings from 0 on.
type requestSecret struct {
	Block   int         `json:"block"`
	Setting int         `json:"setting"`
	Text    string      `json:"text"`
	Shape   value.Shape `json:"shape,omitzero"`
}

func inputOf(source app.Source) (in sourceInput, err error) {
	in.Source = source
	if source.Older != nil {
		in.PlanFile, err = planfile.Encode(source.Older)
	}
	for b, block := range cmp.Or(source.Request, &plan.Request{}).Blocks {
		for s, setting := range block.Settings {
			if secret := setting.Value; secret.IsSecret() && !secret.IsSealed() {
				in.RequestSecrets = append(in.RequestSecrets, requestSecret{b, s, secret.Reveal(), secret.Shape()})
			}
		}
	}
	return in, err
}

func (in sourceInput) source(site core.Site) (_ app.Source, err error) {
	blocks := cmp.Or(in.Request, &plan.Request{}).Blocks
	for _, secret := range in.RequestSecrets {
		if uint(secret.Block) >= uint(len(blocks)) || uint(secret.Setting) >= uint(len(blocks[secret.Block].Settings)) {
			return in.Source, app.InputError("a secret is for a setting that the request does not have")
		}
		setting := &blocks[secret.Block].Settings[secret.Setting]
		setting.Value = setting.Value.Opened(secret.Text).Shaped(secret.Shape)
	}
	if in.PlanFile != nil {
		in.Older, err = decodePlanFile(in.PlanFile, site)
	}
	return in.Source, err
}

func decodePlanFile(data []byte, site core.Site) (*plan.Plan, error) {
	decoded, _, err := planfile.Decode(data, site.SecretKeys...)
	if err != nil {
		return nil, app.InputError("the plan file cannot be used: " + err.Error())
	}
	return decoded, nil
}

var propose = define(route{
	name:    "propose",
	doc:     "Plans a request, a plan file, an undo, a resume, a deletion or a revert. It writes nothing.",
	limit:   planLimit,
	streams: true,
}, func(ctx context.Context, c *call, in sourceInput) (*app.Proposal, error) {
	source, err := in.source(c.site)
	if err != nil {
		return nil, err
	}
	var listen app.Listener
	if in.Waits {
		listen = func(event history.Event) { c.reply.add(line{Waiting: &event}) }
	}
	return c.keep(c.ProposeUntrusted(ctx, source, listen))
})

// Propose implements app.Service.
func (c *Client) Propose(ctx context.Context, source app.Source, listen app.Listener) (*app.Proposal, error) {
	in, err := inputOf(source)
	if err != nil {
		return nil, err
	}
	in.Waits = listen != nil
	in.OwnPolicies = c.own
	return propose.follow(ctx, c, in, func(next line) error {
		if next.Waiting != nil && listen != nil {
			listen(*next.Waiting)
		}
		return nil
	})
}

// OfPlan names a saved plan in an input.
type OfPlan struct {
	Plan core.PlanID `json:"plan"`
}

type recheckInput struct {
	OfPlan
	OwnPolicies
}

var recheck = define(route{name: "recheck", doc: "Compares a saved plan with the cloud, and proposes it as it is."},
	func(ctx context.Context, c *call, in recheckInput) (*app.Proposal, error) {
		saved, err := app.SavedPlanWithSteps(ctx, c, in.Plan)
		if err != nil {
			return nil, err
		}
		return c.keep(c.Recheck(ctx, saved))
	})

// Recheck implements app.Service.
func (c *Client) Recheck(ctx context.Context, saved *history.SavedPlan) (*app.Proposal, error) {
	return recheck.call(ctx, c, recheckInput{OfPlan{saved.ID}, c.own})
}

// OfRun names a run in an input or a reply.
type OfRun struct {
	Run core.RunID `json:"run"`
}

var renewalOfRun = define(route{name: "renewal-of-run", doc: "Gives what a run was asked for, to propose it anew."},
	func(ctx context.Context, c *call, in OfRun) (app.Source, error) { return c.RenewalOfRun(ctx, in.Run) })

// RenewalOfRun implements app.Service.
func (c *Client) RenewalOfRun(ctx context.Context, run core.RunID) (app.Source, error) {
	return renewalOfRun.call(ctx, c, OfRun{run})
}

type windowInput struct {
	OfProposal
	Window plan.Window `json:"window,omitzero"`
}

var estimate = define(route{name: "estimate", doc: "Gives the findings that a proposal has in another window."},
	onProposal(func(ctx context.Context, c *call, p *app.Proposal, in windowInput) ([]core.Finding, error) {
		return c.Estimate(ctx, p, in.Window)
	}))

// Estimate implements app.Service.
func (c *Client) Estimate(ctx context.Context, p *app.Proposal, window plan.Window) ([]core.Finding, error) {
	return estimate.call(ctx, c, windowInput{idOf(p), window})
}

var roomForecast = define(route{name: "room-forecast", doc: "Tells what a proposal does to the room on hosts."},
	onProposal(func(ctx context.Context, c *call, p *app.Proposal, _ OfProposal) (app.RoomForecast, error) {
		return c.RoomForecastOf(ctx, p)
	}))

// RoomForecastOf implements app.Service.
func (c *Client) RoomForecastOf(ctx context.Context, p *app.Proposal) (app.RoomForecast, error) {
	return roomForecast.call(ctx, c, idOf(p))
}

var outputs = define(route{name: "outputs", doc: "Gives the values of a proposal's outputs as they are now."},
	onProposal(func(ctx context.Context, c *call, p *app.Proposal, _ OfProposal) (plan.OutputValues, error) {
		values, err := c.Outputs(ctx, p)
		if values == nil {
			values = plan.OutputValues{}
		}
		return values, err
	}))

// Outputs implements app.Service.
func (c *Client) Outputs(ctx context.Context, p *app.Proposal) (plan.OutputValues, error) {
	return outputs.call(ctx, c, idOf(p))
}

type unmanagedInput struct {
	OfProposal
	Kinds []core.Kind `json:"kinds"`
}

var unmanaged = define(route{name: "unmanaged", doc: "Lists the objects of some kinds that a proposal does not name."},
	onProposal(func(ctx context.Context, c *call, p *app.Proposal, in unmanagedInput) ([]core.Ref, error) {
		if _, err := tablesOf(in.Kinds...); err != nil {
			return nil, err
		}
		return c.Unmanaged(ctx, p, in.Kinds)
	}))

// Unmanaged implements app.Service.
func (c *Client) Unmanaged(ctx context.Context, p *app.Proposal, of []core.Kind) ([]core.Ref, error) {
	if len(of) == 0 {
		return nil, nil
	}
	return unmanaged.call(ctx, c, unmanagedInput{idOf(p), of})
}
