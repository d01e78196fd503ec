package kind

import (
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/value"
)

// Largest is the most that the server's 32-bit integers hold.
const Largest = math.MaxInt32

var (
	// AmountForm is how a number that is not negative is stored.
	AmountForm = regexp.MustCompile(`^\d+(\.\d+)?$`)
	wholeForm  = regexp.MustCompile(`^\d+$`)
	driverForm = regexp.MustCompile(`^[\w.-]+$`)
)

// The types that several kinds use.
var (
	// Word is any name.
	Word    = Scalar{Doc: "a name", Parse: parseName, Quoted: true}
	Driver  = Scalar{Doc: "a driver's name", Parse: parseDriver, Stored: driverForm, Quoted: true}
	Boolean = Scalar{
		Doc:     "`true` or `false`",
		Parse:   parseBoolean,
		Stored:  Exactly("true", "false"),
		Choices: []string{"true", "false"},
	}
	ObjectID = Whole(0)
	Password = Scalar{Doc: "a secret", Secret: true}
	// Time is a length of time that is more than 0.
	Time = Scalar{
		Doc:   "a time, such as `\"90s\"`",
		Parse: func(l Literal) (value.Value, *SpecError) { return parseTime(l, 1) },
	}
	TimeOrZero = Scalar{
		Doc:   "a time, or `\"0s\"`",
		Parse: func(l Literal) (value.Value, *SpecError) { return parseTime(l, 0) },
	}
)

// Exactly gives the form of a value that is one of the words.
func Exactly[S ~string](words ...S) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(Strings(words), "|") + ")$")
}

// Strings gives words as plain strings.
func Strings[S ~string](words []S) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts
}

func parseName(literal Literal) (value.Value, *SpecError) {
	if literal.Text == "" || literal.Form == FormBool {
		return value.Value{}, CannotBe(literal).Fix("Give a name, in quotes.")
	}
	return value.Plain(literal.Text), nil
}

// OrNull gives the type that also takes null, which removes the value.
func OrNull(scalar Scalar) Scalar {
	parse := scalar.Parse
	scalar.Doc += ", or null"
	if scalar.Choices != nil {
		scalar.Choices = append(slices.Clone(scalar.Choices), "null")
	}
	scalar.Parse = func(literal Literal) (value.Value, *SpecError) {
		if literal.Form == FormNull {
			return value.Value{}, nil
		}
		return parse(literal)
	}
	return scalar
}

// TakesNull reports whether null is one of the type's values.
func (s Scalar) TakesNull() bool {
	if s.Parse == nil {
		return false
	}
	_, fault := s.Parse(Literal{Form: FormNull})
	return fault == nil
}

// Matching takes the texts that fit a regular expression, in lower case. doc completes "Give ...".
func Matching(form, doc, example string) Scalar {
	pattern := regexp.MustCompile("^(" + form + ")$")
	parse := func(literal Literal) (value.Value, *SpecError) {
		text := strings.ToLower(literal.Text)
		if literal.Form != FormText || !pattern.MatchString(text) {
			return value.Value{}, CannotBe(literal).Fix("Give %s, such as %q.", doc, example)
		}
		return value.Plain(text), nil
	}
	return Scalar{Doc: fmt.Sprintf("%s, such as `%q`", doc, example), Parse: parse, Stored: pattern, Quoted: true}
}

// Address is an IP address.
var Address = Scalar{Doc: "an address", Parse: parseAddress, Quoted: true}

// HardwareAddress is a NIC's.
var HardwareAddress = Matching(`[0-9a-f]{2}(:[0-9a-f]{2}){5}`, "an address", "02:00:c0:00:02:0a")

func parseAddress(literal Literal) (value.Value, *SpecError) {
	address, err := netip.ParseAddr(literal.Text)
	if err != nil || address.Zone() != "" {
		return value.Value{}, CannotBe(literal).Fix(`Give one address, such as "192.0.2.1".`)
	}
	return value.Plain(address.String()), nil
}

// NameOf is the name of another object.
func NameOf(kind core.Kind) Scalar {
	scalar := Word
	scalar.Doc = "the " + kind.Noun() + "'s name"
	scalar.Refers = kind
	return scalar
}

// NameOrIDOf is the name of another object or, as a number, its id.
func NameOrIDOf(kind core.Kind) Scalar {
	scalar := NameOf(kind)
	scalar.Doc = "the " + kind.Noun() + "'s name or id"
	scalar.OrID = true
	scalar.Parse = func(literal Literal) (value.Value, *SpecError) {
		if literal.Form == FormNumber {
			return ObjectID.Parse(literal)
		}
		return parseName(literal)
	}
	return scalar
}

func parseDriver(literal Literal) (value.Value, *SpecError) {
	if literal.Form != FormText || !driverForm.MatchString(literal.Text) {
		return value.Value{}, CannotBe(literal).Fix(`Give a driver's name, such as "kvm".`)
	}
	return value.Plain(literal.Text), nil
}

func parseBoolean(literal Literal) (value.Value, *SpecError) {
	if literal.Text != "true" && literal.Text != "false" {
		return value.Value{}, CannotBe(literal).Fix("Give true or false.")
	}
	return value.Plain(literal.Text), nil
}

// OneOf takes the words, in any case.
func OneOf[S ~string](words ...S) Scalar {
	choices := Strings(words)
	parse := func(literal Literal) (value.Value, *SpecError) {
		if word := strings.ToLower(literal.Text); slices.Contains(choices, word) {
			return value.Plain(word), nil
		}
		remedy := Suggest(literal.Text, choices, "") + " It takes " + core.List(choices, "or") + "."
		return value.Value{}, CannotBe(literal).Fix("%s", strings.TrimSpace(remedy))
	}
	return Scalar{Doc: core.List(choices, "or"), Parse: parse, Stored: Exactly(words...), Choices: choices}
}

var plainNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)

// NumberIn reads a number, quoted or not, that is at least lowest.
func NumberIn(literal Literal, lowest float64) (float64, bool) {
	n, err := strconv.ParseFloat(literal.Text, 64)
	return n, err == nil && plainNumber.MatchString(literal.Text) && n >= lowest && n <= Largest
}

// Whole is a whole number of at least lowest.
func Whole(lowest int) Scalar {
	parse := func(literal Literal) (value.Value, *SpecError) {
		if literal.Form == FormText && groupedDigits.MatchString(literal.Text) {
			return value.Value{}, CannotBe(literal).Fix("Give a whole number, without separators.")
		}
		if n, ok := NumberIn(literal, float64(lowest)); ok && n == math.Trunc(n) {
			return value.Plain(strconv.Itoa(int(n))), nil
		}
		return value.Value{}, CannotBe(literal).Fix("Give a whole number from %d to %d.", lowest, Largest)
	}
	return Scalar{Doc: "a whole number", Parse: parse, Stored: wholeForm}
}

var (
	sizeForm  = regexp.MustCompile(`^(-?(?:\d+\.?\d*|\.\d+))\s*(?:([KMGT])(?:I|B|IB)?)?$`)
	sizeUnits = map[string]float64{"K": 1.0 / 1024, "": 1, "M": 1, "G": 1 << 10, "T": 1 << 20}
	// "2.048" is two thousand and forty-eight in much of the world.
	groupedDigits = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}\s*(M|$)`)
)

// Size is a size of at least 1 MB.
var Size = Scalar{
	Doc:    "a number of MB, or a size such as `\"4GB\"`",
	Stored: AmountForm,
	Unit:   value.UnitMB,
	Parse: func(literal Literal) (value.Value, *SpecError) {
		size, fault := ParseSize(literal, 1)
		return size.Value(), fault
	},
}

// ParseSize reads a size of at least lowest.
func ParseSize(literal Literal, lowest value.MB) (value.MB, *SpecError) {
	text := strings.ToUpper(literal.Text)
	match := sizeForm.FindStringSubmatch(text)
	if match == nil || groupedDigits.MatchString(text) {
		return 0, CannotBe(literal).
			Fix(`Give a number of MB, or a size such as "512MB", "4GB" or "1.5TB", without separators.`)
	}
	n, _ := strconv.ParseFloat(match[1], 64) // too large a number gives infinity
	n *= sizeUnits[match[2]]
	switch {
	case n < float64(lowest) && lowest >= 0, math.Abs(n) > Largest:
		return 0, CannotBe(literal).Fix("Give a size from %s to 2047 TB; a plain number counts MB.", max(lowest, 0))
	case n != math.Trunc(n):
		return 0, SpecErrorf("must be a whole number of MB, and this is %.6g", n).Fix(`Give "%.0fMB".`, math.Ceil(n))
	}
	return value.MB(n), nil
}

func parseTime(literal Literal, shortest time.Duration) (value.Value, *SpecError) {
	length, err := time.ParseDuration(strings.ReplaceAll(literal.Text, " ", ""))
	if err != nil || length < shortest {
		return value.Value{}, CannotBe(literal).Fix(`Give a time with its unit, such as "90s", "10m" or "1h".`)
	}
	return value.Plain(value.Duration(length).String()), nil
}
