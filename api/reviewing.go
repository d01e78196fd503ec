package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
)

// savedPlan has the request too, which a plan's JSON leaves out.
type savedPlan struct {
	history.SavedPlan
	Request *plan.Request `json:"request,omitzero"`
}

func sendSaved(saved *history.SavedPlan, err error) (*savedPlan, error) {
	if err != nil {
		return nil, err
	}
	return &savedPlan{*saved, cmp.Or(saved.Plan, &plan.Plan{}).Request}, nil
}

func receiveSaved(sent *savedPlan, err error) (*history.SavedPlan, error) {
	if err != nil {
		return nil, err
	}
	if sent.Plan != nil {
		sent.Plan.Request = sent.Request
	}
	return &sent.SavedPlan, nil
}

// titleOf takes a title as its author's words.
func titleOf(text string) core.Message { return core.Quote(fmt.Sprintf("%.200s", text)) }

// Titled is a proposal with the title under which it is to be saved.
type Titled struct {
	OfProposal
	Title string `json:"title,omitzero"`
}

var savePlan = define(route{name: "save-plan", doc: "Keeps a proposal in the history.", writes: true},
	onProposal(func(ctx context.Context, c *call, p *app.Proposal, in Titled) (*savedPlan, error) {
		return sendSaved(c.SavePlan(ctx, p, titleOf(in.Title)))
	}))

// SavePlan implements app.Service.
func (c *Client) SavePlan(ctx context.Context, p *app.Proposal, title core.Message) (*history.SavedPlan, error) {
	return receiveSaved(savePlan.call(ctx, c, Titled{idOf(p), title.String()}))
}

type uploadInput struct {
	PlanFile json.RawMessage `json:"plan_file"`
	Title    string          `json:"title,omitzero"`
	OwnPolicies
}

var saveUpload = define(route{name: "save-upload", doc: "Keeps a plan file in the history.", limit: planLimit,
	writes: true},
	func(ctx context.Context, c *call, in uploadInput) (*savedPlan, error) {
		uploaded, err := decodePlanFile(in.PlanFile, c.site)
		if err != nil {
			return nil, err
		}
		return sendSaved(c.SaveUpload(ctx, uploaded, titleOf(in.Title)))
	})

// SaveUpload implements app.Service.
func (c *Client) SaveUpload(ctx context.Context, p *plan.Plan, title core.Message) (*history.SavedPlan, error) {
	file, err := planfile.Encode(p)
	if err != nil {
		return nil, err
	}
	return receiveSaved(saveUpload.call(ctx, c, uploadInput{file, title.String(), c.own}))
}

type submitInput struct {
	Titled
	Comment string `json:"comment,omitzero"`
	Link    string `json:"link,omitzero"`
}

var submit = define(route{name: "submit", doc: "Saves a proposal, and puts it up for review.", writes: true},
	onProposal(func(ctx context.Context, c *call, p *app.Proposal, in submitInput) (*savedPlan, error) {
		return sendSaved(c.Submit(ctx, p, app.Submission{Title: titleOf(in.Title), Comment: in.Comment, Link: in.Link}))
	}))

// Submit implements app.Service.
func (c *Client) Submit(ctx context.Context, p *app.Proposal, s app.Submission) (*history.SavedPlan, error) {
	if err := c.mayWrite(); err != nil {
		return nil, err
	}
	return receiveSaved(submit.call(ctx, c, submitInput{Titled{idOf(p), s.Title.String()}, s.Comment, s.Link}))
}

type decisionInput struct {
	OfPlan
	Digest   string           `json:"digest"`
	Decision history.Decision `json:"decision"`
	Comment  string           `json:"comment,omitzero"`
}

var decide = define(route{name: "decide", doc: "Submits, approves, rejects or withdraws a saved plan.", writes: true},
	func(ctx context.Context, c *call, in decisionInput) (nothing, error) {
		return nothing{}, c.Decide(ctx, in.Plan, in.Digest, in.Decision, in.Comment)
	})

// Decide implements app.Service.
func (c *Client) Decide(
	ctx context.Context, id core.PlanID, digest string, decision history.Decision, comment string,
) error {
	return decide.write(ctx, c, decisionInput{OfPlan{id}, digest, decision, comment})
}

var savedPlans = define(route{name: "saved-plans", doc: "Lists saved plans, newest first.", isShared: true},
	func(ctx context.Context, c *call, filter history.SavedPlanFilter) ([]*savedPlan, error) {
		plans, err := c.SavedPlans(ctx, filter)
		sent := make([]*savedPlan, len(plans))
		for i, saved := range plans {
			sent[i], _ = sendSaved(saved, nil)
		}
		return sent, err
	})

// SavedPlans implements app.Service.
func (c *Client) SavedPlans(ctx context.Context, filter history.SavedPlanFilter) ([]*history.SavedPlan, error) {
	sent, err := savedPlans.call(ctx, c, filter)
	plans := make([]*history.SavedPlan, len(sent))
	for i, saved := range sent {
		plans[i], _ = receiveSaved(saved, nil)
	}
	return plans, err
}
