package app

import (
	"context"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/engine"
)

// RoomForecast is what a plan does to the room on hosts.
type RoomForecast = capacity.RoomForecast

// RoomForecastOf reads the hosts, and the VMs that a plan moves, resizes, starts or stops.
func (s Session) RoomForecastOf(ctx context.Context, p *Proposal) (RoomForecast, error) {
	plan := p.Plan
	site, err := s.Cloud.Site(ctx)
	if err != nil || site.Zone != plan.Zone {
		return RoomForecast{}, err
	}
	forecast, _, err := engine.Observe(ctx, s.Cloud, core.NewSnapshot(site),
		func(cloud *core.Snapshot) (RoomForecast, core.Needs) { return capacity.RoomForecastOf(plan, cloud) })
	return forecast, err
}
