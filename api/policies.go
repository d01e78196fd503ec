package api

import (
	"context"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/policy"
)

// OwnPolicies are the caller's, in an input. They only add to those of the server.
type OwnPolicies struct {
	Policies []policy.File `json:"policies,omitzero"`
}

func (o OwnPolicies) ownPolicies() []policy.File { return o.Policies }

// WithPolicies implements app.Service.
func (c *Client) WithPolicies(files []policy.File) app.Service {
	with := *c
	with.own = OwnPolicies{files}
	return &with
}

var check = define(route{name: "check", doc: "Asks the policies about the objects that exist."},
	func(ctx context.Context, c *call, _ OwnPolicies) ([]core.Finding, error) { return c.Check(ctx) })

// Check implements app.Service.
func (c *Client) Check(ctx context.Context) ([]core.Finding, error) { return check.call(ctx, c, c.own) }
