package templates

import (
	"net/url"
	"strconv"
)

// Uncounted is the total of a list that is read only a page at a time.
const Uncounted = -1

// Paging is the place in a long list, which is kept in the address.
type Paging struct {
	address           *url.URL
	page, size, total int
	hasNext           bool
}

// NewPaging gives that page, counted from 1, or the nearest that there is.
func NewPaging(address *url.URL, page, size, total int) Paging {
	const lastPage = 1 << 20
	page = min(page, lastPage)
	if total != Uncounted {
		page = min(page, (total+size-1)/size)
	}
	page = max(page, 1)
	return Paging{address, page, size, total, page*size < total}
}

// Offset counts the items on the pages before.
func (p Paging) Offset() int { return (p.page - 1) * p.size }

// PageOf gives the page's items out of all.
func PageOf[T any](all []T, p Paging) []T { return all[p.Offset():min(p.Offset()+p.size, len(all))] }

// Trim takes the items of an uncounted page, which were read with one more to tell whether another follows.
func Trim[T any](items []T, p *Paging) []T {
	p.hasNext = len(items) > p.size
	return items[:min(len(items), p.size)]
}

// With gives the page's address with other parameters, as names and values in turn.
func (p Paging) With(pairs ...string) string { return WithQuery(p.address.RequestURI(), pairs...) }

func (p Paging) turned(by int) string {
	if p.page+by == 1 {
		return p.With("page", "")
	}
	return p.With("page", strconv.Itoa(p.page+by))
}

func (p Paging) param(name string) string { return p.address.Query().Get(name) }
