package web

import (
	"cmp"
	"net/http"
	"slices"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/web/templates"
)

func (v *visit) overview() error {
	const fewRuns = 6
	views := []*browse.View{browse.VMs, browse.Hosts, browse.Quotas}
	for _, view := range views {
		v.startReading(view)
	}
	page, rows := templates.OverviewPage{IsRead: true}, map[*browse.View][]*browse.Row{}
	for _, view := range views {
		all, isOld, err := v.listing(view)
		if err != nil {
			return err
		}
		rows[view], page.IsOld, page.IsRead = all.rows, page.IsOld || isOld, page.IsRead && !all.began.IsZero()
	}
	page.VMs, page.VMsByState = len(rows[browse.VMs]), browse.VMs.ByFacet(rows[browse.VMs], "state")
	page.Hosts, page.NearLimit = fullestFirst(browse.Hosts, rows[browse.Hosts], "cpu", "memory"), browse.Quotas.ByFacet(rows[browse.Quotas], "usage")["near"]
	page.NearLimit, page.FailedHosts = fullestFirst(browse.Quotas, page.NearLimit, "fullest"), browse.Hosts.ByFacet(rows[browse.Hosts], "status")["error"]

	e := v.server.Engine
	var errs [3]error
	page.Waiting, errs[0] = e.SavedPlans(v.ctx, v.cloud, core.SavedPlanFilter{Waiting: true})
	page.Recent, errs[1] = e.VisibleRuns(v.ctx, v.cloud, core.RunFilter{Limit: fewRuns})
	page.Interrupted, errs[2] = e.Interrupted(v.ctx, v.cloud)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	return v.render(http.StatusOK, templates.Overview(v.frame(), page))
}

// fullestFirst orders a copy of the rows by the fullest of their cells under those headings.
func fullestFirst(view *browse.View, rows []*browse.Row, headings ...string) []*browse.Row {
	fullness := func(row *browse.Row) (share float64) {
		for _, heading := range headings {
			share = max(share, view.Cell(row, heading).Share())
		}
		return share
	}
	return slices.SortedStableFunc(slices.Values(rows), func(a, b *browse.Row) int { return cmp.Compare(fullness(b), fullness(a)) })
}
