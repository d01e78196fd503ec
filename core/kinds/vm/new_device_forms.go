package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// A request finds a device by its values, and adds one only if it finds none. The forms promise a new one, so they
// refuse values that would mean a device which is there.

func refusesNewNIC(vms []kind.Listed, typed func(core.Field) string) (core.Field, string) {
	nic := core.Field{Section: model.SectionNIC}
	network := typed(nic.With(model.KeyNetwork))
	having := namesOfThoseWith(vms, model.SectionNIC, isMadeFrom(network))
	// Of several VMs, those that lack one get one.
	if len(having) == len(vms) && typed(nic.With(core.KeyName)) == "" {
		return nic.With(core.KeyName),
			"There is a NIC on " + network + " already, in " + core.Some(having) + ". Give the new one a name."
	}
	return nic, ""
}

func refusesNewDisk(vms []kind.Listed, typed func(core.Field) string) (core.Field, string) {
	disk := core.Field{Section: model.SectionDisk}
	image := typed(disk.With(model.KeyImage))
	target := typed(disk.With(model.KeyTarget))
	isMeant := isMadeFrom(image)
	what := "of the image " + image
	if target != "" {
		isMeant = func(_ kind.Listed, device model.Device) bool { return device.Text(model.KeyTarget) == target }
		what = "as " + target
	}
	having := namesOfThoseWith(vms, model.SectionDisk, isMeant)
	wouldGrow := len(having) > 0 && typed(disk.With(model.KeySize)) != ""
	if len(having) == len(vms) || wouldGrow {
		return disk.With(model.KeyTarget),
			"There is a disk " + what + " already, in " + core.Some(having) + ". Give the new one a free target."
	}
	return disk, ""
}

// isMadeFrom tests for a network or an image, by the name that a form offers for it.
func isMadeFrom(name string) func(kind.Listed, model.Device) bool {
	return func(l kind.Listed, device model.Device) bool {
		_, of := sourceOf(device.Section)
		return l.Cloud.Pool(of).NameOf(sourceNamed(l.Cloud, device).ID) == name
	}
}

func namesOfThoseWith(vms []kind.Listed, section core.Section, test func(kind.Listed, model.Device) bool) []string {
	var names []string
	for _, l := range vms {
		if slices.ContainsFunc(vmOf(l).Devices(section), func(device model.Device) bool { return test(l, device) }) {
			names = append(names, l.Ref.Name)
		}
	}
	return names
}
