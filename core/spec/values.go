package spec

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
)

// largest is the most that the server's 32-bit integers hold.
const largest = math.MaxInt32

// scalar gives a text, number or boolean as trimmed text. It is false for any other value.
func scalar(value cty.Value) (string, bool) {
	switch {
	case value.IsNull():
	case value.Type() == cty.String:
		return strings.TrimSpace(value.AsString()), true
	case value.Type() == cty.Bool:
		return strconv.FormatBool(value.True()), true
	case value.Type() == cty.Number:
		n, _ := value.AsBigFloat().Float64()
		return core.Number(n), true
	}
	return "", false
}

// cannotBe starts the fault for a value that is not what was wanted.
func cannotBe(value cty.Value) *fault {
	const longest = 60
	switch text, isScalar := scalar(value); {
	case value.IsNull():
		return faultf("cannot be removed with null")
	case !isScalar:
		return faultf("cannot be a list or a map")
	case value.Type() == cty.String:
		return faultf("cannot be %.*q", longest, text)
	default:
		return faultf("cannot be %.*s", longest, text)
	}
}

func name(value cty.Value) (string, *fault) {
	if text, _ := scalar(value); text != "" && value.Type() != cty.Bool {
		return text, nil
	}
	return "", cannotBe(value).fix("Give a name, in quotes.")
}

var driverName = regexp.MustCompile(`^[\w.-]+$`)

func driver(value cty.Value) (string, *fault) {
	if text, _ := scalar(value); driverName.MatchString(text) && value.Type() == cty.String {
		return text, nil
	}
	return "", cannotBe(value).fix(`Give a driver's name, such as "kvm".`)
}

func boolean(value cty.Value) (bool, *fault) {
	if text, _ := scalar(value); text == "true" || text == "false" {
		return text == "true", nil
	}
	return false, cannotBe(value).fix("Give true or false.")
}

// oneOf accepts the words in any case.
func oneOf[T ~string](words ...T) parser[T] {
	return func(value cty.Value) (T, *fault) {
		text, _ := scalar(value)
		if word := T(strings.ToLower(text)); slices.Contains(words, word) {
			return word, nil
		}
		return "", cannotBe(value).fix("%s", strings.TrimSpace(core.DidYouMean(T(text), words, "")+" It takes "+core.List(words, "or")+"."))
	}
}

var plainNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)

// numberIn reads a number, quoted or not, that is at least lowest.
func numberIn(value cty.Value, lowest float64) (float64, bool) {
	text, _ := scalar(value)
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && plainNumber.MatchString(text) && n >= lowest && n <= largest
}

func wholeNumber(value cty.Value, lowest int) (int, *fault) {
	if n, ok := numberIn(value, float64(lowest)); ok && n == math.Trunc(n) {
		return int(n), nil
	}
	return 0, cannotBe(value).fix("Give a whole number from %d to %d.", lowest, largest)
}

func objectID(value cty.Value) (core.ID, *fault) {
	n, f := wholeNumber(value, 0)
	return core.ID(n), f
}

func nameOrID(value cty.Value) (nameOrID core.NameOrID, f *fault) {
	if value.Type() == cty.Number {
		nameOrID.ID, f = objectID(value)
	} else {
		nameOrID.Name, f = name(value)
	}
	return nameOrID, f
}

func vcpus(value cty.Value) (int, *fault) { return wholeNumber(value, 1) }

func cpus(value cty.Value) (core.CPU, *fault) {
	const least, most = 0.01, 100_000
	if n, ok := numberIn(value, least); ok && n <= most {
		return core.CPU(n), nil
	}
	return 0, cannotBe(value).fix("Give a number of CPUs from %v to %d, such as 0.5 or 2.", least, most)
}

var (
	sizeForm  = regexp.MustCompile(`^(-?(?:\d+\.?\d*|\.\d+))\s*(?:([KMGT])(?:I|B|IB)?)?$`)
	sizeUnits = map[string]float64{"K": 1.0 / 1024, "": 1, "M": 1, "G": 1 << 10, "T": 1 << 20}
	// "2.048" is two thousand and forty-eight in much of the world.
	groupedDigits = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}\s*(M|$)`)
)

// sizeFrom reads a size of at least lowest.
func sizeFrom(lowest core.MB) parser[core.MB] {
	return func(value cty.Value) (core.MB, *fault) {
		text, _ := scalar(value)
		text = strings.ToUpper(text)
		match := sizeForm.FindStringSubmatch(text)
		if match == nil || groupedDigits.MatchString(text) {
			return 0, cannotBe(value).fix(`Give a number of MB, or a size such as "512MB", "4GB" or "1.5TB", without separators.`)
		}
		n, _ := strconv.ParseFloat(match[1], 64) // too large a number gives infinity
		switch n *= sizeUnits[match[2]]; {
		case n < float64(lowest) && lowest >= 0, math.Abs(n) > largest:
			return 0, cannotBe(value).fix("Give a size from %s to 2047 TB; a plain number counts MB.", max(lowest, 0))
		case n != math.Trunc(n):
			return 0, faultf("must be a whole number of MB, and this is %.6g", n).fix(`Give "%.0fMB".`, math.Ceil(n))
		}
		return core.MB(n), nil
	}
}

func duration(value cty.Value) (time.Duration, *fault) {
	text, _ := scalar(value)
	if d, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil && d > 0 {
		return d, nil
	}
	return 0, cannotBe(value).fix(`Give a time with its unit, such as "90s", "10m" or "1h".`)
}

func durationOrZero(value cty.Value) (time.Duration, *fault) {
	text, _ := scalar(value)
	if d, err := time.ParseDuration(text); err == nil && d == 0 {
		return 0, nil
	}
	return duration(value)
}
