package access

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// The sorts of object that the server refuses with each sign, and those that are the same in all zones.
var (
	inClusters    = strings.Fields("HOST NET DATASTORE")
	withoutGroups = strings.Fields("HOST GROUP CLUSTER ZONE VDC")
	federated     = strings.Fields("USER GROUP ZONE ACL VDC")
)

func isFederated(resources string) bool { return areAmong(strings.Split(resources, "+"), federated) }

func areAmong(words, known []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(known, word) })
}

// scopeIn gives a scope with its sign. A name without one is that of one object.
func scopeIn(text, signs string) (string, bool) {
	text = strings.TrimSpace(text)
	if text == "" || text == model.SignAll {
		return text, text != ""
	}
	if !strings.ContainsAny(text[:1], "#@%") {
		text = model.SignOne + text
	}
	return text, len(text) > 1 && strings.Contains(signs, text[:1])
}

func parseWho(literal kind.Literal) (value.Value, *kind.SpecError) {
	if text, ok := scopeIn(literal.Text, "#@"); ok && literal.Form != kind.FormBool {
		return value.Plain(text), nil
	}
	return value.Value{}, kind.CannotBe(literal).
		Fix(`Give "#NAME" for a user, "@NAME" for a group, or "*" for everyone.`)
}

func parseZone(literal kind.Literal) (value.Value, *kind.SpecError) {
	if text, ok := scopeIn(literal.Text, "#"); ok {
		return value.Plain(text), nil
	}
	return value.Value{}, kind.CannotBe(literal).Fix(`Give a zone's name or id, or "*".`)
}

// wordsIn gives the words of a text in upper case, and in the order of the known ones.
func wordsIn(literal kind.Literal, text string, known []string) ([]string, *kind.SpecError) {
	given := strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return r == '+' || r == ',' || r == ' ' })
	for _, word := range append(given, make([]string, 1-min(len(given), 1))...) {
		if !slices.Contains(known, word) {
			return nil, kind.CannotBe(literal).
				Fix("%s", kind.Suggest(word, known, "It takes "+core.List(known, "and")+"."))
		}
	}
	return slices.DeleteFunc(slices.Clone(known), func(word string) bool { return !slices.Contains(given, word) }), nil
}

func parseRights(literal kind.Literal) (value.Value, *kind.SpecError) {
	rights, fault := wordsIn(literal, literal.Text, model.ACLRights)
	return value.Plain(strings.Join(rights, "+")), fault
}

func parseResource(literal kind.Literal) (value.Value, *kind.SpecError) {
	text, which, _ := strings.Cut(literal.Text, "/")
	sorts, fault := wordsIn(literal, text, model.ACLResources)
	if fault != nil {
		return value.Value{}, fault
	}
	resources := strings.Join(sorts, "+")
	which, ok := scopeIn(which, "#@%")
	_, isName := strconv.ParseUint(strings.TrimPrefix(which, model.SignOne), 10, 31)
	hasNoGroup := func(sort string) bool { return slices.Contains(withoutGroups, sort) }
	remedy := ""
	switch {
	case !ok:
		remedy = `After a slash, say which: "#NAME", "@GROUP", "%CLUSTER" or "*".`
	case which[:1] == model.SignCluster && !areAmong(sorts, inClusters):
		remedy = "Only " + core.List(inClusters, "and") + " are in clusters."
	case which[:1] == model.SignGroup && slices.ContainsFunc(sorts, hasNoGroup):
		remedy = core.List(withoutGroups, "and") + " belong to no group."
	case which[:1] == model.SignOne && isName != nil && model.ACLKinds[resources] == "":
		remedy = "Give this object by its id."
	default:
		return value.Plain(resources + "/" + which), nil
	}
	return value.Value{}, kind.CannotBe(literal).Fix("%s", remedy)
}

// isGrant requires a record that means just what it shows.
func isGrant(key core.Key, record value.Record) bool {
	grant := model.GrantOf(record)
	return key == model.KeyRule && maps.Equal(grant.Record(), record) &&
		areAmong(strings.Split(grant.Resources, "+"), model.ACLResources) &&
		areAmong(strings.Split(grant.Rights, "+"), model.ACLRights)
}
