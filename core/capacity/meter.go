package capacity

import (
	"math"
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/kind"
)

// Meter follows one limited resource through the changes of a plan.
type Meter struct {
	limit, used float64
	// isQuota says that the server counts it in 32-bit floats.
	isQuota bool
	// setBy are the steps after which the limit is as given.
	setBy    []core.StepID
	exceeded func(needed float64) *core.FindingText

	// peaks is the most that the changes so far hold if they run side by side, and net what they keep.
	peaks, net float64
	changes    []core.StepID
}

// Left gives what the changes so far leave. A nil meter is one that cannot be read, and has nothing.
func (m *Meter) Left() float64 {
	if m == nil {
		return 0
	}
	return m.limit - m.used - m.net
}

// Refuses gives the problem if the usage from before the plan leaves no room for an amount, or nil.
func (m *Meter) Refuses(amount float64) *core.FindingText {
	if Rounded(m.used+amount) > m.limit {
		return m.exceeded(m.used + amount)
	}
	return nil
}

// roundsOver tests a charge as the server does: it adds in 32 bits, to a usage that it keeps with two decimals.
func (m *Meter) roundsOver(before, amount float64) bool {
	sent, _ := strconv.ParseFloat(strconv.FormatFloat(amount, 'g', 6, 64), 64)
	return m.isQuota && float32(Rounded(before))+float32(sent) > float32(m.limit)
}

// Charge is what one step does to a meter. The server tests some, even those that give back.
type Charge struct {
	Meter  *Meter
	Amount float64
	Tested bool
}

// demand is what one change does to a meter: what it holds in the end and at most, and the most that the server tests.
type demand struct {
	*Meter
	held, peak, needed float64
	// overByRounding says that the change fits exactly, and the server's own sums say that it does not.
	overByRounding bool
}

// Demands are what one change does to all its meters.
type Demands []demand

// DemandsOf sums up the charges of one change, which are in the order of its steps.
func DemandsOf(charges []Charge) (all Demands) {
	for meter, own := range core.Grouped(charges, func(c Charge) (*Meter, bool) { return c.Meter, true }) {
		d := demand{Meter: meter, needed: math.Inf(-1)}
		for _, charge := range own {
			if charge.Tested && meter.roundsOver(meter.used+meter.net+d.held, charge.Amount) {
				d.overByRounding = true
			}
			d.held += charge.Amount
			d.peak = max(d.peak, d.held)
			if charge.Tested {
				d.needed = max(d.needed, d.held)
			}
		}
		all = append(all, d)
	}
	return all
}

// Excess gives one cause, or nil: a VM that is over one limit is often over its twins too.
func (all Demands) Excess() *core.FindingText {
	for _, d := range all {
		if needed := d.used + d.net + d.needed; Rounded(needed) > d.limit {
			return d.exceeded(needed)
		}
		if d.overByRounding {
			found := d.exceeded(d.limit)
			found.Message = msgOverByRounding.With(found.Message)
			return found.Fix(msgRaiseALittle.With())
		}
	}
	return nil
}

// OnlyGiveBack reports whether the change ends up holding less of something and more of nothing.
func (all Demands) OnlyGiveBack() bool {
	var totals []float64
	for _, d := range all {
		totals = append(totals, Rounded(d.held))
	}
	return len(totals) > 0 && slices.Max(totals) <= 0 && slices.Min(totals) < 0
}

// Book counts the subject's change, and has it follow the steps that it needs in order to fit. What cannot fit at all
// is a blocker; and a blocked change takes nothing, so that it blocks no other.
// Book gives the meters that it has drawn on.
func (all Demands) Book(s *kind.Subject) (drawn Drawn) {
	if excess := all.Excess(); excess != nil {
		s.Block(s.Origin, excess)
	}
	for _, d := range all {
		if s.IsBlocked() && d.peak > 0 {
			continue
		}
		if !math.IsInf(d.needed, -1) {
			s.After = append(s.After, d.setBy...)
		}
		// Whether fractions fit exactly depends on the order in which the server adds them.
		total := Rounded(d.used + d.peaks + d.needed)
		isFraction := d.needed != math.Trunc(d.needed)
		if total > d.limit || total == d.limit && isFraction && d.isQuota {
			s.After = append(s.After, d.changes...)
			d.changes = nil
		}
		d.peaks += d.peak
		d.net += d.held
		drawn = append(drawn, d.Meter)
	}
	return drawn
}

// Drawn are the meters that a change has drawn on.
type Drawn []*Meter

// Until tells the meters of the change's last step, for those that must wait for it.
func (drawn Drawn) Until(last core.StepID) {
	for _, meter := range drawn {
		meter.changes = append(meter.changes, last)
	}
}

var (
	msgOverByRounding = core.DefineMessage("capacity.over-by-rounding",
		"%s The server's rounding makes that a little more than the limit.")
	msgRaiseALittle = core.DefineMessage("capacity.raise-alittle",
		"Raise the limit by 0.01, or use a little less.")
)
