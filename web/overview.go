package web

import (
	"cmp"
	"net/http"
	"slices"

	"oneplan/core/browse"
	"oneplan/web/templates"
)

// overview does not wait for what is slow to read. The page fills in as that arrives.
func (v *visit) overview() error {
	hosts := templates.Hosts
	lists, isOld, err := v.listings(browse.Problems, browse.Capacity, browse.OpenPlans, browse.Lately, hosts)
	if err != nil {
		return err
	}
	part := func(view *browse.View) templates.Part {
		return templates.Part{Rows: lists[view].rows, IsRead: lists[view].isRead()}
	}
	page := templates.OverviewPage{
		IsOld:    isOld,
		Census:   lists[browse.Problems].census,
		Problems: part(browse.Problems),
		Capacity: part(browse.Capacity),
		Plans:    part(browse.OpenPlans),
		Lately:   part(browse.Lately),
		Hosts:    fullestFirst(hosts, lists[hosts].rows, "cpu", "memory"),
	}
	page.Plans.Rows = browse.WithoutStale(page.Plans.Rows)
	return v.render(http.StatusOK, templates.Overview(v.frame(), page))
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
