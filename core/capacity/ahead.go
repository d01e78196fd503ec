package capacity

import (
	"maps"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// chargedAhead holds what ChargeAhead has counted.
type chargedAhead map[meterKey]float64

// ChargeAhead counts an amount against the quotas as they are before the plan, and blocks a subject that they have no
// room for. It is for what is made before a plan sets any quota, because quotas can be about such objects.
func ChargeAhead(s *kind.Subject, holders Holders, field core.Field, amount float64) {
	limits := LimitsOf(s.Planning)
	charged := kind.Shared(s.Planning, func(*kind.Planning) chargedAhead { return chargedAhead{} })
	for _, owner := range limits.Binding(holders) {
		key := meterKey{core.Read{Kind: owner.Kind, ID: owner.ID}, field.Address()}
		usage := model.UsageOf(s.Cloud, owner.Kind, owner.Quotas, field)
		needed := usage.Used + charged[key] + amount
		if usage.Limit >= 0 && needed > float64(usage.Limit) {
			exceeded := msgQuotaExceeded.With(owner.Kind.Noun(), owner.Name, field,
				Amount(field.Key, float64(usage.Limit)), Amount(field.Key, needed), owner.Kind, owner.Name)
			s.Block(s.Origin, exceeded.Fix(msgRaiseFirst.With()))
			return
		}
		charged[key] += amount
	}
}

// HoldersAfter gives whose quotas the subject counts against, first now and then once its steps have run.
func HoldersAfter(s *kind.Subject, now model.Ownership) []Holders {
	after := (&model.Resource{Ownership: now}).After(plan.Change{Steps: s.Steps})
	first := Holders{model.KindUserQuotas: now.Owner, model.KindGroupQuotas: now.Group}
	second := Holders{model.KindUserQuotas: after.Owner, model.KindGroupQuotas: after.Group}
	maps.DeleteFunc(second, func(of core.Kind, holder core.Named) bool { return holder == first[of] })
	return []Holders{first, second}
}

var msgRaiseFirst = core.DefineMessage("capacity.raise-first", "Raise it first, in a plan of its own, or use less.")
