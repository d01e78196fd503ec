package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// column holds owners' names, or one limit. One with neither has no heading, or a wrong one.
type column struct {
	heading string
	wrong   bool
	// ignored marks a column that is for people, such as Remarks.
	ignored bool
	// isDownload marks the column that says how the others were downloaded.
	isDownload bool
	owner      core.Kind
	family     model.Family
	of         []core.NameOrID
	key        core.Key
	// unit is for the cells that have none.
	unit string
}

var ownerHeadings = map[string]core.Kind{"user": model.KindUserQuotas, "group": model.KindGroupQuotas}

const (
	// downloadHeading is that of a column whose cells repeat their rows, as in "vms=4/memory=8 GB".
	downloadHeading = "as_downloaded"
	// downloadJoint joins those limits: no name can hold it.
	downloadJoint = "/"
	// remarksHeading is that of a column which tells what a download has left out.
	remarksHeading = "left_out"
	clusterHeading = "cluster"
	// clusterJoint joins the clusters of one entry: no name can hold it.
	clusterJoint = "|"
)

var (
	unitInHeading = regexp.MustCompile(`(?i)^(.*?)\s*[(\[]([MGT]i?B?)[)\]]$`)
	wordGaps      = regexp.MustCompile(`[\s-]+`)
	limitName     = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
)

func columnOf(heading string) (c column, ok bool) {
	c = column{heading: heading, family: model.FamilyVM, owner: ownerHeadings[strings.ToLower(heading)]}
	c.isDownload = wordGaps.ReplaceAllString(strings.ToLower(heading), "_") == downloadHeading
	if heading == "" || c.owner != "" || c.isDownload {
		return c, true
	}
	if match := unitInHeading.FindStringSubmatch(heading); match != nil {
		heading = match[1]
		c.unit = match[2]
	}
	parts := strings.Split(heading, ":")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	kind := strings.ToLower(parts[0])
	key := core.Key(wordGaps.ReplaceAllString(strings.ToLower(parts[len(parts)-1]), "_"))
	if len(parts) == 3 {
		for name := range strings.SplitSeq(parts[1], clusterJoint) {
			c.of = append(c.of, nameOrIDOf(strings.TrimSpace(name)))
		}
	}
	switch {
	case len(parts) == 1:
		ok = slices.Contains(model.StockLimits[model.FamilyVM], key)
	// Only the server knows which further limits on VMs it has.
	case len(parts) == 2 && kind == string(model.FamilyVM), len(parts) == 3 && kind == clusterHeading:
		ok = limitName.MatchString(string(key))
	case len(parts) == 3 && kind != string(model.FamilyVM):
		c.family = model.Family(kind)
		ok = slices.Contains(model.StockLimits[c.family], key) && len(c.of) == 1
	}
	isNamed := !slices.ContainsFunc(c.of, func(m core.NameOrID) bool { return m.Name == "" && m.AnyCase })
	ok = ok && isNamed && (c.unit == "" || model.LimitUnit(key) == value.UnitMB)
	if ok {
		c.key = key
	}
	return c, ok
}

// isSameAs reports whether two headings mean the same, however they are written.
func (c column) isSameAs(other column) bool {
	return c.isDownload == other.isDownload && c.owner == other.owner && c.family == other.family &&
		c.key == other.key && slices.Equal(c.of, other.of)
}

// limitWords are what people call the things that quotas limit.
var limitWords = strings.Fields(
	`vm vms cpu cpus vcpu vcpus core cores gpu gpus pci memory mem ram disk disks storage size
	image images lease leases ips running quota limit max mb gb tb`)

// looksLikeLimit reports whether a heading that names no limit was probably meant to.
func looksLikeLimit(heading string) bool {
	heading = strings.ToLower(heading)
	words := strings.FieldsFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(limitWords, word) }) {
		return true
	}
	family, _, hasParts := strings.Cut(strings.TrimSuffix(heading, ":"), ":")
	if hasParts && !strings.Contains(family, " ") {
		return true
	}
	return slices.ContainsFunc(model.StockLimits[model.FamilyVM], func(limit core.Key) bool {
		return core.IsTypoOf(strings.Join(words, "_"), string(limit))
	})
}

func nameOrIDOf(name string) core.NameOrID {
	if id, err := strconv.ParseUint(strings.TrimPrefix(name, "#"), 10, 31); err == nil && strings.HasPrefix(name, "#") {
		return core.NameOrID{ID: core.ID(id)}
	}
	return core.NameOrID{Name: name, AnyCase: true}
}

// headerScore counts the limits that a row names, or is -1 if it has no column for owners.
func headerScore(cells []string) (limits int) {
	hasOwner := false
	for _, cell := range cells {
		c, _ := columnOf(cell)
		hasOwner = hasOwner || c.owner != ""
		if c.key != "" {
			limits++
		}
	}
	if !hasOwner {
		return -1
	}
	return limits
}

func (s *sheet) readHeader(header record) {
	origin := s.row(header.line)
	stock := model.StockLimits[model.FamilyVM]
	for _, heading := range header.cells {
		c, ok := columnOf(heading)
		isSame := func(other column) bool { return !other.ignored && other.isSameAs(c) }
		switch {
		case strings.EqualFold(heading, remarksHeading):
			c = column{heading: heading, ignored: true}
		case !ok && !looksLikeLimit(heading):
			c = column{heading: heading, ignored: true}
			s.request.Warnings = append(s.request.Warnings, core.Finding{
				Code:     core.CodeNotRead,
				Severity: core.Note,
				Origin:   origin,
				Message:  msgColumnIgnored.With(heading, s.name),
			})
		case !ok:
			c.wrong = true
			s.invalid(origin, kind.SpecErrorf("there is no column %.60q.", heading).
				Fix("%s", kind.Suggest(core.Key(heading), stock,
					"There are user, group, "+core.List(stock, "and")+
						"; datastore:NAME:size and the like; and vm:LIMIT for any other that the server has.")))
		case heading != "" && slices.ContainsFunc(s.columns, isSame):
			c.wrong = true
			s.invalid(origin, kind.SpecErrorf("the column %.60q is there twice.", heading).Fix("Remove one."))
		}
		s.columns = append(s.columns, c)
	}
	if len(s.findings) == 0 && headerScore(header.cells) == 0 {
		s.invalid(origin, kind.SpecErrorf("no column is a limit.").Fix("Add one, such as vms or memory."))
	}
}

// headingOf is the reverse of columnOf.
func headingOf(field core.Field) string {
	var names []string
	for _, ref := range field.Of {
		names = append(names, ref.Name)
		// Networks and images of different owners can share a name.
		if ref.Kind.NamesRepeat() {
			names[len(names)-1] = "#" + ref.ID.String()
		}
	}
	switch {
	case field.Section != model.FamilyVM:
		return string(field.Section) + ":" + names[0] + ":" + string(field.Key)
	case len(names) > 0:
		return clusterHeading + ":" + strings.Join(names, clusterJoint) + ":" + string(field.Key)
	case slices.Contains(model.StockLimits[model.FamilyVM], field.Key):
		return string(field.Key)
	}
	return "vm:" + string(field.Key)
}

var msgColumnIgnored = core.DefineMessage("spec.column-ignored",
	"the column %.60q of %s is no limit, and is ignored.")
