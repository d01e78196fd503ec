package web

import (
	"cmp"
	"net/http"
	"slices"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/web/templates"
)

func (v *visit) overview() (err error) {
	page := templates.OverviewPage{IsRead: true}
	if err := v.summarizeLists(&page); err != nil {
		return err
	}
	page.Waiting, err = v.app.SavedPlans(v.ctx, core.SavedPlanFilter{Waiting: true})
	if err != nil {
		return err
	}
	const fewRuns = 6
	page.Recent, err = v.app.Runs(v.ctx, core.RunFilter{Limit: fewRuns})
	if err != nil {
		return err
	}

	return v.render(http.StatusOK, templates.Overview(v.frame(), page))
}

func (v *visit) summarizeLists(page *templates.OverviewPage) error {
	vms := templates.VMs
	hosts := templates.Hosts
	quotas := templates.Quotas
	views := []*browse.View{vms, hosts, quotas, browse.Problems}
	for _, view := range views {
		v.startReading(view)
	}
	rows := map[*browse.View][]*browse.Row{}
	for _, view := range views {
		all, isOld, err := v.listing(view)
		if err != nil {
			return err
		}
		rows[view] = all.rows
		page.IsOld = page.IsOld || isOld
		page.IsRead = page.IsRead && !all.began.IsZero()
	}
	page.VMs = len(rows[vms])
	page.VMsByState = vms.ByFacet(rows[vms], "state")
	page.Hosts = fullestFirst(hosts, rows[hosts], "cpu", "memory")
	page.Problems = rows[browse.Problems]
	page.NearLimit = fullestFirst(quotas, quotas.ByFacet(rows[quotas], "usage")["near"], "fullest")
	return nil
}

// fullestFirst orders a copy of the rows by the fullest of their cells under those headings.
func fullestFirst(view *browse.View, rows []*browse.Row, headings ...string) []*browse.Row {
	fullness := func(row *browse.Row) (share float64) {
		for _, heading := range headings {
			share = max(share, view.Cell(row, heading).Rank)
		}
		return share
	}
	return slices.SortedStableFunc(slices.Values(rows), func(a, b *browse.Row) int {
		return cmp.Compare(fullness(b), fullness(a))
	})
}
