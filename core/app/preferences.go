package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/value"
)

// InputError refuses what a person has typed.
type InputError string

func (e InputError) Error() string { return string(e) }

// SavedFilters gives those of the caller, by name.
func (s Session) SavedFilters(ctx context.Context) ([]history.SavedFilter, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	return s.store.SavedFilters(ctx, site.Cloud, site.Caller.ID)
}

// SaveFilter keeps a filter for the caller, in place of any of that name. An empty filter removes the name.
func (s Session) SaveFilter(ctx context.Context, saved history.SavedFilter) error {
	const mostFilters = 100
	const longestName = 40
	const longestFilter = 500
	site, err := s.Cloud.Site(ctx)
	all, unread := s.SavedFilters(ctx)
	saved.Name = value.Composed(strings.TrimSpace(saved.Name))
	saved.Filter = strings.TrimSpace(saved.Filter)
	switch {
	case err != nil || unread != nil:
		return cmp.Or(err, unread)
	case saved.Name == "" || utf8.RuneCountInString(saved.Name) > longestName:
		return InputError(fmt.Sprintf("give the filter a name of up to %d characters", longestName))
	case utf8.RuneCountInString(saved.Filter) > longestFilter:
		return InputError(fmt.Sprintf("a saved filter may have %d characters", longestFilter))
	case utf8.RuneCountInString(saved.List) > longestName:
		return InputError("there is no such list")
	case len(site.SecretKeys.Find(saved.Filter, nil)) > 0:
		return InputError("the filter holds a secret, and no secret is stored")
	case len(all) >= mostFilters && saved.Filter != "":
		return InputError(fmt.Sprintf("you have %d saved filters; remove one first", mostFilters))
	}
	return s.store.SaveFilter(ctx, site.Cloud, site.Caller.ID, saved)
}

// MarkSecret has the value that objects hold in a field masked from now on, for all who share the history.
// The cloud does not change.
func (s Session) MarkSecret(ctx context.Context, objects []kind.Listed, field core.Field) error {
	if s.ReadOnly {
		return ErrReadOnly
	}
	if len(objects) == 0 {
		return core.ErrAbsent
	}
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return err
	}
	var places []core.Place
	for _, item := range objects {
		if !isOwnedBy(item, site.Caller) && !site.Caller.IsAdmin() {
			return InputError(fmt.Sprintf("only its owner or an admin marks a value of %s as a secret", item.Ref))
		}
		if !item.Object.Value(field).IsAbsent() {
			places = append(places, core.SecretPlaceOf(item.Ref, field))
		}
	}
	return s.store.MarkSecret(ctx, site.Cloud, site.Zone, places)
}
