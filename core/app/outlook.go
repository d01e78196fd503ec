package app

import (
	"context"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/engine"
	"oneplan/core/plan"
)

// Outlook is what a plan does to the room on hosts.
type Outlook = capacity.Outlook

// OutlookOf reads the hosts, and the VMs that a plan moves, resizes, starts or stops.
func (s Session) OutlookOf(ctx context.Context, plan *plan.Plan) (Outlook, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil || site.Zone != plan.Zone {
		return Outlook{}, err
	}
	outlook, _, err := engine.Observe(ctx, s.Cloud, core.NewSnapshot(site),
		func(cloud *core.Snapshot) (Outlook, core.Needs) { return capacity.OutlookOf(plan, cloud) })
	return outlook, err
}
