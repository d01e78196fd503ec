package capacity

import (
	"math"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// Room is what is allotted on a host before a plan and after it, for each of Resources.
type Room struct {
	Host   core.Ref `json:"host,omitzero"`
	Before []Share  `json:"before,omitzero"`
	After  []Share  `json:"after,omitzero"`
}

// Share is an amount of a resource, and how much there is.
type Share struct {
	Resource
	Used float64 `json:"used,omitzero"`
	Max  float64 `json:"max,omitzero"`
}

// RoomForecast is what a plan does to the room on hosts.
type RoomForecast struct {
	// Hosts are those whose room changes, by name.
	Hosts []Room `json:"hosts,omitzero"`
	// Unplaced counts the VMs that get their hosts from the scheduler.
	Unplaced int `json:"unplaced,omitzero"`
}

// takesRoom reports whether a change can matter to the room on a host.
func takesRoom(change plan.Change) bool {
	keys := []core.Key{core.KeyState, model.KeyHost, model.KeyCPU, model.KeyMemory}
	return change.Object.Kind == model.KindVM && slices.ContainsFunc(change.Net(), func(edit plan.Edit) bool {
		return edit.Field.Section == "" && slices.Contains(keys, edit.Field.Key)
	})
}

// RoomForecastOf lays the changes of VMs over the hosts as they are now. It has no hosts for a caller who sees none.
func RoomForecastOf(plan *plan.Plan, cloud *core.Snapshot) (forecast RoomForecast, _ core.Needs) {
	reader := kind.NewReader(cloud)
	// added holds, by the names of hosts, what comes and goes.
	added := map[string][]float64{}
	add := func(host string, size Size, sign float64) {
		if added[host] == nil {
			added[host] = make([]float64, len(Resources))
		}
		for i, resource := range Resources {
			added[host][i] += sign * resource.TakenBy(size)
		}
	}
	for _, change := range plan.Changes {
		if !takesRoom(change) {
			continue
		}
		reader.HasAll(model.KindHost)
		vm := model.BlankVM()
		if !change.Creates() {
			var status core.ReadStatus
			if vm, status = kind.Get(reader, model.VMs, change.Object.ID); status != core.Seen {
				continue
			}
		}
		add(vm.Host(), sizeAfter(vm, nil), -1)
		edits := change.Net()
		state := core.PowerState(valueAfter(vm, edits, core.KeyState))
		host := valueAfter(vm, edits, model.KeyHost)
		switch {
		case !state.HoldsHost() && kind.EditedTo(edits, core.StateField).Given:
		case host != "":
			add(host, sizeAfter(vm, edits), 1)
		case state.HoldsHost():
			forecast.Unplaced++
		}
	}
	for name, amounts := range core.Sorted(added) {
		isChange := func(amount float64) bool { return math.Abs(amount) >= 1 }
		if hosts := model.Hosts.Called(cloud, name); len(hosts) == 1 && slices.ContainsFunc(amounts, isChange) {
			forecast.Hosts = append(forecast.Hosts, roomOn(cloud, hosts[0], amounts))
		}
	}
	return forecast, reader.Needs
}

func valueAfter(vm *model.VM, edits []plan.Edit, key core.Key) string {
	field := core.Field{Key: key}
	return kind.EditedTo(edits, field).Or(vm.Value(field)).Reveal()
}

func sizeAfter(vm *model.VM, edits []plan.Edit) Size {
	return Size{
		model.KeyCPU:    core.ParseNumber(valueAfter(vm, edits, model.KeyCPU)),
		model.KeyMemory: core.ParseNumber(valueAfter(vm, edits, model.KeyMemory)),
	}
}

func roomOn(cloud *core.Snapshot, host *model.Host, added []float64) Room {
	room := Room{Host: cloud.Site.RefTo(model.KindHost, host.Named)}
	for i, resource := range Resources {
		now := resource.On(host)
		room.Before = append(room.Before, Share{resource, now.Used, now.Max})
		room.After = append(room.After, Share{resource, max(now.Used+added[i], 0), now.Max})
	}
	return room
}

// Cell shows the share with its bar.
func (s Share) Cell() kind.Cell {
	if s.Max <= 0 {
		return kind.Cell{Text: "-", Tone: core.Faint}
	}
	return kind.BarCell(kind.Brief(s.Unit, s.Used)+"/"+kind.Brief(s.Unit, s.Max), s.Used/s.Max)
}
