package quota

import (
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// problems tells of an owner's limits that are nearly used up. A limit of 0 that nothing counts against is a ban.
func problems(l kind.Listed) []core.Problem {
	var full, remedy []string
	for _, field := range model.LimitFields(l.Cloud, l.Object.(*model.Quotas)) {
		usage := usageOf(l, field)
		if usage.Share() < kind.NearlyFull {
			continue
		}
		full = append(full, field.String()+" is at "+usageText(l, field))
		byID := core.Field{Section: field.Section, Key: field.Key}
		for _, id := range field.IDs() {
			byID.Of = append(byID.Of, core.Ref{ID: id})
		}
		remedy = append(remedy, byID.String()+"="+value.Number(kind.Roomier(usage.Used)))
	}
	if full == nil {
		return nil
	}
	return l.Problem(core.ProblemFull, strings.Join(full, "; ")+".", "Raise the limit, or free something.", remedy...)
}

// isUnsaid leaves out the limits that a new owner has without anybody's doing.
func isUnsaid(edit plan.Edit, _ []plan.Edit) bool {
	return edit.Before.IsAbsent() && edit.After.Equal(model.DefaultLimit.Value())
}
