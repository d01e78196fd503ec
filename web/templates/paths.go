// Package templates draws the dashboard's pages. templ escapes every text; what comes from users or the
// cloud also passes preview.Safe, so that no character can reorder or hide what stands beside it.
package templates

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/model"
	"oneplan/core/spec"
)

// ListPath gives the address of a list.
func ListPath(view *browse.View) string { return "/" + view.Word() }

// FilterPath gives the address of some rows of a list.
func FilterPath(view *browse.View, filter string) string {
	return WithQuery(ListPath(view), "q", filter)
}

// Hosts is the list whose fullest rows the overview shows.
var Hosts = browse.ViewOf(model.KindHost)

// PlanPath gives the address of a saved plan.
func PlanPath(id core.PlanID) string { return "/plans/" + url.PathEscape(string(id)) }

// RunPath gives the address of a run.
func RunPath(id core.RunID) string { return "/runs/" + url.PathEscape(string(id)) }

// EditPath gives the address of a form. by is the parameter that says which rows it is for: "row" or "set".
func EditPath(view *browse.View, editor, by, which, back string) string {
	return WithQuery(ListPath(view)+"/edit/"+editor, by, which, "back", back)
}

// EntryName gives the form field for an entry. That of a secret says so, unless it is a password's.
func EntryName(entry *browse.Entry) string {
	if entry.IsSecret && !entry.Field.Is(core.KeyPassword) {
		return "secret-" + entry.Field.String()
	}
	return entry.Field.String()
}

type zoneKey struct{}

// InZone says in which zone the visitor is. An object of another gets no link,
// because its id means another object here.
func InZone(ctx context.Context, zone core.ID) context.Context {
	return context.WithValue(ctx, zoneKey{}, zone)
}

// ObjectPath gives the address of an object's details, or nothing if it has none.
func ObjectPath(ref core.Ref) string {
	if browse.ViewOf(ref.Kind) == nil || ref.ID == core.NoID && !ref.Kind.IsSingle() {
		return ""
	}
	return ListPath(browse.ViewOf(ref.Kind)) + "/" + url.PathEscape(browse.KeyOf(ref))
}

// WithQuery sets an address's parameters from names and values in turn. Empty ones are left out.
func WithQuery(address string, pairs ...string) string {
	path, rest, _ := strings.Cut(address, "?")
	query, _ := url.ParseQuery(rest)
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// SecretName gives the form field for the nth secret that a page asks for.
func SecretName(n int) string { return "secret-" + strconv.Itoa(n) }

// SettingKey tells a staged setting from the others.
func SettingKey(setting spec.Setting) string {
	return url.QueryEscape(setting.Object.Key() + " " + setting.Field.String())
}

// ShortDigest gives as much of a digest as people compare.
func ShortDigest(digest string) string {
	const length = 12
	hex := strings.TrimPrefix(digest, "sha256:")
	return hex[:min(len(hex), length)]
}
