package value

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// MB is a size in units of 1024 KiB, as OpenNebula counts.
type MB int64

// Value gives the size as a field holds it.
func (m MB) Value() Value { return Plain(strconv.FormatInt(int64(m), 10)) }

// String gives the size in the largest unit that shows it exactly.
func (m MB) String() string {
	switch {
	case m != 0 && m%(1<<20) == 0:
		return Number(float64(m>>20)) + " TB"
	case m != 0 && m%1024 == 0, m > 1024 && m%256 == 0:
		return Number(float64(m)/1024) + " GB"
	}
	return Number(float64(m)) + " MB"
}

// CPU is a share of a host's processors, in whole processors.
type CPU float64

// Value gives the share as the server stores it: a 32-bit float with six significant digits.
func (c CPU) Value() Value {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(float32(c)), 'g', 6, 64), 64)
	return Plain(Number(rounded))
}

// Hundredths gives the share as a host books it.
func (c CPU) Hundredths() float64 { return math.Trunc(float64(float32(c) * 100)) }

// Number writes n in full, without exponent or trailing zeros.
func Number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// Unit says how a value's text is to be read and shown.
type Unit string

// Words that stand in place of a number ("unlimited", "10%") are shown as they are in any unit.
const (
	UnitWord       Unit = ""
	UnitText       Unit = "text"
	UnitMB         Unit = "MB"
	UnitKB         Unit = "KB"
	UnitHundredths Unit = "CPU/100"
)

// Show gives a value for people. It does not make control characters safe.
func (u Unit) Show(v Value) string {
	if v.IsAbsent() || v.IsWhollySecret() || v.Outline().Encoded || v.IsOpaque() {
		return v.String()
	}
	if u == UnitText {
		return strconv.Quote(v.String())
	}
	n, err := strconv.ParseFloat(v.Reveal(), 64)
	switch {
	case err != nil, u == UnitWord:
		return v.String()
	case u == UnitHundredths:
		return Number(n/100) + " CPU"
	case u == UnitKB && math.Mod(n, 1024) == 0:
		return MB(n / 1024).String()
	case u == UnitMB && n == math.Trunc(n):
		return MB(n).String()
	}
	return Number(n) + " " + string(u)
}

// ShowNumber is Show for an amount.
func (u Unit) ShowNumber(n float64) string { return u.Show(Plain(Number(n))) }

// Duration is a time that is written as people do, as in "2m" and "1h30m".
type Duration time.Duration

func (d Duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// From gives the moment that is d after start.
func (d Duration) From(start time.Time) time.Time { return start.Add(time.Duration(d)) }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}
