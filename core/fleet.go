package core

import (
	"slices"
	"strings"
)

// Selector picks VMs. Every list that is not empty must hold, and holds if any of its items does.
type Selector struct {
	Origin Origin
	// Names may have * and ? in them.
	Names, Labels, Owners, Groups, Hosts, Clusters []string
	IDs                                            []ID
	States                                         []VMState
	Tags                                           map[Key][]string
}

// OnlyIDs reports whether the selector names its VMs, so that none need be searched for.
func (s *Selector) OnlyIDs() bool {
	return len(s.Names)+len(s.Labels)+len(s.Owners)+len(s.Groups)+len(s.Hosts)+len(s.Clusters)+len(s.States)+len(s.Tags) == 0
}

func anyOf[T any](items []T, holds func(T) bool) bool {
	return len(items) == 0 || slices.ContainsFunc(items, holds)
}

func among[T comparable](items []T, item T) bool {
	return len(items) == 0 || slices.Contains(items, item)
}

// Admits tests all but the clusters, which only the hosts can tell.
func (s *Selector) Admits(vm *VM) bool {
	for key, values := range s.Tags {
		if !slices.ContainsFunc(values, func(value string) bool { return vm.Tags.Value(string(key)).Equal(Plain(value)) }) {
			return false
		}
	}
	return vm.State != Done && among(s.IDs, vm.ID) && among(s.Owners, vm.Owner.Name) && among(s.Groups, vm.Group.Name) && among(s.Hosts, vm.Host()) &&
		anyOf(s.States, func(state VMState) bool { return state == vm.State || state == vm.Resting }) &&
		anyOf(s.Names, func(pattern string) bool { return Glob(pattern, Composed(vm.Name)) }) &&
		anyOf(s.Labels, func(label string) bool {
			return slices.ContainsFunc(LabelsIn(vm.Tags[string(KeyLabels)]), func(has string) bool { return LabelKey(has) == LabelKey(label) })
		})
}

// Glob reports whether a text fits a pattern in which * stands for any characters, and ? for one.
func Glob(pattern, text string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == text
	}
	want, have := []rune(pattern), []rune(text)
	w, h, star, resume := 0, 0, -1, 0
	for h < len(have) {
		switch {
		case w < len(want) && want[w] == '*':
			star, resume, w = w, h, w+1
		case w < len(want) && (want[w] == '?' || want[w] == have[h]):
			w, h = w+1, h+1
		case star < 0:
			return false
		default:
			resume++
			w, h = star+1, resume
		}
	}
	return strings.Trim(string(want[w:]), "*") == ""
}

// FleetIntent is what is wanted of all the VMs that match. Its Name is the block's own.
type FleetIntent struct {
	VMIntent
	// Except may be nil.
	Match, Except *Selector
	// After names the fleets that go first.
	After   []NameOrID
	Rollout Wish[Rollout]
}

// Fleet is what a plan keeps of a vms block that orders or paces its VMs.
type Fleet struct {
	Name string `json:"name"`
	// After names every fleet that goes first, also by way of another.
	After   []string `json:"after,omitempty"`
	Rollout *Rollout `json:"rollout,omitempty"`
}

// PacedLike gives the intents with the rollouts of a plan and the order of its fleets, or that order reversed.
func (i Intents) PacedLike(plan *Plan, reversed bool) Intents {
	if plan.Rollout != nil {
		i.Rollouts = []Wish[Rollout]{Want(*plan.Rollout, Origin{})}
	}
	wanted := map[ID]bool{}
	for _, vm := range i.VMs {
		wanted[vm.ID.Value] = vm.ID.Given
	}
	for _, fleet := range plan.Fleets {
		intent := FleetIntent{VMIntent: VMIntent{Existence: Existence{Name: fleet.Name}}, Match: &Selector{}}
		for _, change := range plan.Changes {
			if slices.Contains(change.Fleets, fleet.Name) && wanted[change.Object.ID] {
				intent.Match.IDs = append(intent.Match.IDs, change.Object.ID)
			}
		}
		for _, other := range plan.Fleets {
			if !reversed && slices.Contains(fleet.After, other.Name) || reversed && slices.Contains(other.After, fleet.Name) {
				intent.After = append(intent.After, NameOrID{Name: other.Name})
			}
		}
		if fleet.Rollout != nil {
			intent.Rollout = Want(*fleet.Rollout, Origin{})
		}
		i.Fleets = append(slices.Clip(i.Fleets), intent)
	}
	return i
}
