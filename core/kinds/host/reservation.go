package host

import (
	"math"
	"regexp"
	"strconv"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var reservationTags = map[core.Key]core.Message{
	"RESERVED_CPU": core.DefineText("host.use-reserved-cpu", "Use reserved_cpu."),
	"RESERVED_MEM": core.DefineText("host.use-reserved-memory", "Use reserved_memory."),
}

// An empty reservation is inherited, and is how the server itself leaves one unset.
var (
	reservedCPU = kind.Field{
		Name:  string(model.KeyReservedCPU),
		Key:   core.ServerKey{Name: "RESERVED_CPU", StaysEmpty: true},
		Type:  reservation("a number of CPUs", value.UnitHundredths, hundredths),
		Write: kind.Ops(plan.OpUpdate),
		Doc:   "What VMs may not use. A negative amount overcommits. Without one, a host has its cluster's.",
	}
	reservedMemory = kind.Field{
		Name:  string(model.KeyReservedMemory),
		Key:   core.ServerKey{Name: "RESERVED_MEM", StaysEmpty: true},
		Type:  reservation("a size", value.UnitKB, kilobytes),
		Write: kind.Ops(plan.OpUpdate),
		Doc:   "The same for memory.",
	}
)

var (
	percentage      = regexp.MustCompile(`^(-?\d{1,6})\s*%$`)
	reservationForm = regexp.MustCompile(`^(-?\d+%?)?$`)
)

// reservation is a share or an amount, in the server's units.
func reservation(takes string, unit value.Unit, amount func(kind.Literal) (float64, *kind.SpecError)) kind.Scalar {
	parse := func(literal kind.Literal) (value.Value, *kind.SpecError) {
		if literal.Form == kind.FormNull {
			return value.Value{}, nil
		}
		if match := percentage.FindStringSubmatch(literal.Text); match != nil {
			if share, _ := strconv.Atoi(match[1]); share <= 100 {
				return value.Plain(strconv.Itoa(share) + "%"), nil
			}
		}
		n, fault := amount(literal)
		if fault != nil {
			fault.Remedy += ` It also takes a whole percentage up to "100%".`
		}
		return value.Plain(value.Number(n)), fault
	}
	return kind.Scalar{Doc: takes + ", a percentage, or null", Parse: parse, Stored: reservationForm, Unit: unit}
}

func hundredths(literal kind.Literal) (float64, *kind.SpecError) {
	if n, ok := kind.NumberIn(literal, -kind.Largest); ok {
		return math.Round(n * 100), nil
	}
	return 0, kind.CannotBe(literal).Fix("Give a number of CPUs, such as 2.")
}

func kilobytes(literal kind.Literal) (float64, *kind.SpecError) {
	size, fault := kind.ParseSize(literal, -kind.Largest)
	return float64(size) * 1024, fault
}

// checkReservations catches a reservation that was given in the server's units, hundredths and KB.
func checkReservations(s *kind.Subject, host *model.Host) {
	if wantedStatus(s).Or(host.Setting) == model.Offline {
		return
	}
	for _, resource := range capacity.Resources {
		total := resource.On(host).Total
		wish := s.Want.Get(resource.Reserved)
		if total == 0 || wish.Value.IsAbsent() || len(s.Diff(string(resource.Reserved))) == 0 {
			continue
		}
		if capacity.Reserved(wish.Value, total) >= total {
			s.Warn(wish.Origin, msgReservesAll.With(resource.Reserved, resource.Unit.ShowNumber(total)))
		}
	}
}

// checkClusterReservations is checkReservations for the hosts that have none of their own, and so take the cluster's.
func checkClusterReservations(s *kind.Subject) {
	for _, resource := range capacity.Resources {
		wish := s.Want.Get(resource.Reserved)
		if wish.Value.IsAbsent() || len(s.Diff(string(resource.Reserved))) == 0 || !s.HasAll(model.KindHost) {
			continue
		}
		var filled []string
		for _, host := range model.Hosts.All(s.Cloud) {
			total := resource.On(host).Total
			inherits := host.Cluster.ID == s.Ref.ID && host.Value(core.Field{Key: resource.Reserved}).IsAbsent()
			if inherits && total > 0 && capacity.Reserved(wish.Value, total) >= total {
				filled = append(filled, host.Name)
			}
		}
		if filled != nil {
			s.Warn(wish.Origin, msgReservesAllHosts.With(resource.Reserved, core.ListOf(filled)))
		}
	}
}

var msgReservesAllHosts = core.DefineFinding(core.CodeHostFull, "host.reserves-all-hosts",
	"%s takes all that there is on %s, so no VM will fit.",
	"A plain number counts whole CPUs, or MB.")

var msgReservesAll = core.DefineFinding(core.CodeHostFull, "host.reserves-all",
	"%s takes all of the host's %s, so no VM will fit.",
	"A plain number counts whole CPUs, or MB.")
