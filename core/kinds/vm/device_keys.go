package vm

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// diskOptions are the attributes of a disk that it keeps for as long as it is attached.
var diskOptions = []kind.Field{
	diskOption("cache", kind.OneOf("default", "none", "writethrough", "writeback", "directsync", "unsafe"),
		"How the host caches it."),
	diskOption("io", kind.OneOf("threads", "native", "io_uring"), "How the host reads and writes it."),
	diskOption("discard", kind.OneOf("ignore", "unmap"), "Whether the blocks that the guest frees are given back."),
	diskOption("driver", kind.Driver, "The format that the hypervisor reads it in, such as `qcow2`."),
	diskOption(model.KeyDevPrefix, kind.OneOf("vd", "sd", "hd", "xvd"), "Its bus. The default follows from `target`."),
	diskOption("fs", kind.Driver, "The file system that an empty disk is made with, such as `ext4`."),
}

func diskOption(key core.Key, t kind.Scalar, doc string) kind.Field {
	return kind.Field{Name: string(key), Type: kind.OrNull(t), Write: diskSteps, Doc: doc}
}

// The keys that the server gives to a VM's devices, by itself or from their images, datastores and networks.
var (
	generatedDiskKeys = regexp.MustCompile(`^(ALLOW_ORPHANS|CLONE\w*|CLUSTER_ID|DATASTORE\w*|` +
		`DISK_(ID|TYPE|SNAPSHOT\w+)|` +
		`IMAGE_\w+|LN_TARGET\w*|ORIGINAL_SIZE|SIZE_PREV|PERSISTENT\w*|SAVE\w*|SOURCE|TM_MAD\w*|SHAREABLE|` +
		`(CEPH|GLUSTER|ISCSI|NFS|NETAPP|PUREFA|LINSTOR|VCENTER)_\w+|(EC_)?POOL_NAME|RBD_FORMAT|LVM_THIN_ENABLE|` +
		`QCOW2_\w+|SPARSE|ATTACH|ORDER|RESIZE|CLONING|OPENNEBULA_MANAGED|HOTPLUG_\w+|DISK_TYPE_\w+)$`)
	generatedNICKeys = regexp.MustCompile(`^(AR_ID|BRIDGE\w*|CLUSTER_ID|NETWORK_(ID|UNAME|UID|MODE)|NIC_ID|TARGET|` +
		`VN_MAD|IP6(_GLOBAL|_LINK|_ULA)?|PARENT\w*|ALIAS_IDS?|ATTACH|\w*CONF|` +
		`EXTERNAL_(IP|PORT_RANGE)|INTERNAL_PORT_RANGE|AWS_\w+|VULTR_\w+|VROUTER_\w+|ORDER|SHARED)$`)
)

var (
	diskExtra = &kind.Extra{
		Attributes: map[string]string{"IMAGE_ID": "image", "TYPE": "volatile_type", "FORMAT": "volatile_format"},
		Generated:  generatedDiskKeys.MatchString,
	}
	nicExtra = &kind.Extra{
		Attributes: map[string]string{"NETWORK_ID": "network"},
		Generated:  generatedNICKeys.MatchString,
	}
)

// isExtraKey remembers the answers of kind.Part.IsExtra. Every key of every device of every VM is asked about, and they
// all have much the same keys.
var isExtraKey sync.Map

// fixedKeys lists a device's options and extra keys.
func fixedKeys(def *kind.Def, device model.Device) (keys []core.Key) {
	for name, text := range device.Attrs {
		if text == "" {
			continue
		}
		field := core.Address{Section: device.Section, Key: core.Key(name)}
		isExtra, isKnown := isExtraKey.Load(field)
		if !isKnown {
			isExtra = def.Line(string(device.Section)).Type.(kind.Part).IsExtra(field.Key)
			isExtraKey.Store(field, isExtra)
		}
		if isExtra.(bool) {
			keys = append(keys, field.Key)
		}
	}
	slices.Sort(keys)
	for _, option := range diskOptions {
		if key := core.Key(option.Name); device.Section == model.SectionDisk && device.Text(key) != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// fixedSettings gives the values of those keys.
func fixedSettings(l kind.Listed, device model.Device) (settings []plan.Setting) {
	for _, key := range fixedKeys(l.Def, device) {
		if !isLeftToServer(l.Cloud, device, key) {
			settings = append(settings, l.PartSetting(device.Field().With(key), device.Text(key)))
		}
	}
	return settings
}

func isFixedKey(key core.Key) bool {
	return key.IsStorable() ||
		slices.ContainsFunc(diskOptions, func(option kind.Field) bool { return option.Name == string(key) })
}

// wishedFixedKeys lists the options and extra keys that a block gives.
func wishedFixedKeys(part kind.PartWishes) (keys []core.Key) {
	for _, option := range diskOptions {
		if _, isGiven := part.Find(core.Key(option.Name)); isGiven {
			keys = append(keys, core.Key(option.Name))
		}
	}
	for _, wish := range part.Extras() {
		keys = append(keys, wish.Field.Key)
	}
	return keys
}

// completed adds a null for each key that the device has and a complete block lacks.
func (ed deviceEditor) completed(pair pairing) kind.PartWishes {
	return ed.Completed(pair.PartWishes, func() []plan.Setting {
		isInherited := func(setting plan.Setting) bool {
			return setting.Value.Reveal() == inherited(ed.Cloud, pair.device, setting.Field.Key)
		}
		settings := slices.DeleteFunc(fixedSettings(ed.listed(), pair.device), isInherited)
		for _, key := range model.BandwidthKeys {
			settings = append(settings, plan.Setting{Field: pair.device.Field().With(key)})
		}
		return settings
	})
}

// setFixedKeys can give a new VM's device other options than its template has, and blocks any other difference.
func (ed deviceEditor) setFixedKeys(pair pairing) {
	for _, key := range wishedFixedKeys(pair.PartWishes) {
		wish, _ := pair.Find(key)
		field := pair.device.Field().With(key)
		now := value.Optional(pair.device.Text(key))
		switch {
		case now.Equal(wish.Value):
		case !ed.isNew:
			ed.Block(wish.Origin, msgFixedDeviceKey.With(field))
		case ed.maySet(field, wish):
			ed.setAtCreation(plan.Edit{Field: field, Before: now, After: wish.Value})
		}
	}
}

// keyFacts shows the options and extra keys of all devices.
func keyFacts(l kind.Listed) (facts []kind.Fact) {
	for _, device := range vmOf(l).Devices(model.DeviceSections...) {
		var pairs []string
		for _, setting := range fixedSettings(l, device) {
			pairs = append(pairs, string(setting.Field.Key)+"="+setting.Value.String())
		}
		facts = append(facts, kind.Fact{Label: device.Field().String(), Text: strings.Join(pairs, " ")})
	}
	return facts
}

// asFirstSeen implements kind.Watch.AsFirstSeen. Release 0.2 knew an action that no spec can state by its id alone.
func asFirstSeen(fact history.Fact) history.Fact {
	words := strings.Fields(string(fact.Key))
	if fact.Section == model.SectionScheduled && len(words) > 1 && strings.HasPrefix(words[1], "#") {
		fact.Key = core.Key(words[0] + " " + words[1])
	}
	if slices.Contains(model.DeviceSections, fact.Section) && isFixedKey(fact.Key) {
		return history.Fact{}
	}
	return fact
}

var msgFixedDeviceKey = core.DefineFinding(core.CodeFixedValue, "vm.fixed-device-key",
	"%s differs, and cannot change while the device is attached.",
	"Correct the spec. Or delete the device, and attach it anew with the next plan.")
