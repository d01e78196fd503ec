package quota

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

var limitForm = regexp.MustCompile(`^(\d+(\.\d+)?|default|unlimited)$`)

const limitWords = `"unlimited" or "default"`

// Limit gives the type of the limit of that name. null stands for no limit of the entry's own.
func Limit(key core.Key) kind.Scalar {
	takes := "a number"
	if model.LimitUnit(key) == value.UnitMB {
		takes = "a size"
	}
	return kind.Scalar{
		Doc:    takes + ", `\"unlimited\"`, `\"default\"` or null",
		Stored: limitForm,
		Unit:   model.LimitUnit(key),
		Parse:  func(literal kind.Literal) (value.Value, *kind.SpecError) { return parseLimit(key, literal) },
	}
}

func parseLimit(key core.Key, literal kind.Literal) (value.Value, *kind.SpecError) {
	isStock := slices.ContainsFunc(model.Families, func(f model.Family) bool {
		return slices.Contains(model.StockLimits[f], key)
	})
	switch word := strings.ToLower(literal.Text); {
	case literal.Form == kind.FormNull:
		return value.Value{}, nil
	case word == model.Unlimited.String(), word == model.DefaultLimit.String():
		return value.Plain(word), nil
	case word == "-1", word == "-2":
		return value.Value{}, kind.CannotBe(literal).
			Fix(`Write "default" for the server's -1, and "unlimited" for its -2.`)
	case model.LimitUnit(key) == value.UnitMB:
		size, fault := kind.ParseSize(literal, 0)
		if fault != nil {
			fault.Remedy += " It also takes " + limitWords + "."
		}
		return size.Value(), fault
	case isStock && key != model.KeyCPU && key != model.KeyRunningCPU:
		if value, fault := kind.Whole(0).Parse(literal); fault == nil {
			return value, nil
		}
		return value.Value{}, kind.CannotBe(literal).Fix("Give a whole number, %s.", limitWords)
	}
	if n, ok := kind.NumberIn(literal, 0); ok {
		return value.Plain(value.Number(math.Abs(n))), nil // "-0" is 0
	}
	if remedy := kind.Suggest(key, model.StockLimits[model.FamilyVM], ""); !isStock && remedy != "" {
		return value.Value{}, kind.SpecErrorf("is not a limit that takes this value").Fix("%s", remedy)
	}
	return value.Value{}, kind.CannotBe(literal).Fix("Give a number, %s.", limitWords)
}
