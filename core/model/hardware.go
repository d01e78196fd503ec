package model

import "oneplan/core"

// HardwareSections are the parts of a VM that take effect only in a new boot.
var HardwareSections = []core.Section{
	core.SectionOS, core.SectionFeatures, core.SectionCPUModel, core.SectionGraphics, core.SectionVideo,
	core.SectionInput, core.SectionRaw,
}

// HardwareKeys gives, for each section, the keys that can be changed on a VM that exists and the
// first release that can. The server drops any other key without a word.
var HardwareKeys = map[core.Section]map[core.Key]core.Version{
	core.SectionOS: {
		"arch":            {},
		"machine":         {},
		"kernel":          {},
		"initrd":          {},
		"bootloader":      {},
		"boot":            {},
		"kernel_cmd":      {},
		"root":            {},
		"sd_disk_bus":     {},
		"uuid":            {},
		"firmware":        {},
		"firmware_format": {7, 0, 1},
	},
	core.SectionFeatures: {
		"pae":                   {},
		"acpi":                  {},
		"apic":                  {},
		"localtime":             {},
		"hyperv":                {},
		"guest_agent":           {},
		"virtio_scsi_queues":    {},
		"virtio_blk_queues":     {},
		"iothreads":             {},
		"gic":                   {7, 4, 0},
		"ras":                   {7, 4, 0},
		"migrate_auto_converge": {7, 4, 0},
		"migrate_compressed":    {7, 4, 0},
	},
	core.SectionCPUModel: {"model": {}, "features": {6, 10, 3}},
	core.SectionGraphics: {"type": {}, "listen": {}, "passwd": {}, "keymap": {}, "command": {}},
	core.SectionVideo:    {"type": {}, "iommu": {}, "ats": {}, "vram": {}, "resolution": {}},
	core.SectionInput:    {"type": {}, "bus": {}},
	core.SectionRaw:      {"type": {}, "data": {}, "validate": {}, "data_vmx": {}},
}
