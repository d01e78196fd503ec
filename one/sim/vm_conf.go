package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// acceptedKeys gives, for each hardware section, the keys that updateconf does not drop.
func (s *Server) acceptedKeys() map[string]string {
	accepted := map[string]string{
		"OS":        "ARCH MACHINE KERNEL INITRD BOOTLOADER BOOT KERNEL_CMD ROOT SD_DISK_BUS UUID FIRMWARE",
		"FEATURES":  "PAE ACPI APIC LOCALTIME HYPERV GUEST_AGENT VIRTIO_SCSI_QUEUES VIRTIO_BLK_QUEUES IOTHREADS",
		"INPUT":     "TYPE BUS",
		"GRAPHICS":  "TYPE LISTEN PASSWD KEYMAP COMMAND",
		"VIDEO":     "TYPE IOMMU ATS VRAM RESOLUTION",
		"RAW":       "TYPE DATA VALIDATE DATA_VMX",
		"CPU_MODEL": "MODEL FEATURES",
	}
	if s.seven {
		accepted["OS"] += " FIRMWARE_FORMAT"
		accepted["FEATURES"] += " GIC RAS MIGRATE_AUTO_CONVERGE MIGRATE_COMPRESSED"
	}
	return accepted
}

// usableConf keeps the context and the accepted hardware keys that are not empty.
func (s *Server) usableConf(sent template) template {
	usable := template{}
	for name, keys := range s.acceptedKeys() {
		kept := vector{}
		for key := range strings.FieldsSeq(keys) {
			if text := sent.vector(name)[key]; text != "" {
				kept[key] = text
			}
		}
		if len(kept) > 0 {
			usable.setVector(name, kept)
		}
	}
	if context := sent.vector("CONTEXT"); context != nil {
		usable.setVector("CONTEXT", context)
	}
	return usable
}

func (s *Server) vmUpdateConf(c *call, v *vm) error {
	if c.int(2) != 0 && c.int(2) != 1 {
		return refuse(codeArgument, "Wrong update type")
	}
	parsed, err := s.parse(c.text(1))
	if err != nil {
		return err
	}
	sent := s.usableConf(parsed)
	merge := c.int(2) == 1
	if name := s.restrictedIn(c, sent, v.template); name != "" {
		return refuse(codeAuthorization, "User [%d] : Template includes a restricted attribute %s.", c.caller.id, name)
	}
	if v.mustBeIn(pending, hold, poweroff, undeployed, running, "PROLOG", "SHUTDOWN_POWEROFF", "BOOT_FAILURE",
		"BOOT_UNDEPLOY_FAILURE") != nil {
		return fmt.Errorf("configuration cannot be updated in state %s", v.state)
	}
	draft := *v
	draft.template = v.template.clone()
	s.normaliseFeatures(sent.vector("FEATURES"))
	s.layHardware(draft.template, sent, merge)
	swapCD, err := s.layContext(&draft, sent.vector("CONTEXT"), merge)
	err = cmp.Or(s.checkRaw(sent.vector("RAW")), err, finishHardware(draft.template))
	if err != nil || !draft.template.storable() {
		return err
	}
	s.recode(draft.template, s.encrypt)
	v.template = draft.template
	for key := range strings.FieldsSeq("MODE INCREMENT_MODE FS_FREEZE KEEP_LAST BACKUP_VOLATILE") {
		if text := parsed.vector("BACKUP_CONFIG")[key]; text != "" {
			v.backupConfig[key] = strings.ToUpper(text)
		}
	}
	if swapCD && v.state == running {
		s.occupy(v, s.hostOf(v))
		s.pass(v, running, stage{state: "HOTPLUG", action: "update_conf", onFailure: running})
	}
	return nil
}

// layHardware erases, unless it merges, every section and accepted key that was not sent.
func (s *Server) layHardware(t, sent template, merge bool) {
	for name, keys := range s.acceptedKeys() {
		stored := t.vector(name)
		wanted := sent.vector(name)
		switch {
		case wanted == nil && !merge:
			delete(t, name)
		case wanted == nil:
		case stored == nil:
			t.setVector(name, wanted)
		default:
			for key := range strings.FieldsSeq(keys) {
				if !merge {
					delete(stored, key)
				}
			}
			maps.Copy(stored, wanted)
		}
	}
}

func (s *Server) normaliseFeatures(features vector) {
	if !s.seven {
		return
	}
	for key := range strings.FieldsSeq("PAE ACPI APIC HYPERV LOCALTIME GUEST_AGENT RAS MIGRATE_COMPRESSED") {
		if features[key] != "" {
			features[key] = []string{"NO", "YES"}[bit(features.isYes(key))]
		}
	}
	if gic := features["GIC"]; gic != "" && gic != "2" && gic != "3" {
		features["GIC"] = "host"
	}
}

// checkRaw looks at the section as it was sent, not as it will be stored.
func (s *Server) checkRaw(raw vector) error {
	validates := raw["VALIDATE"] == "" || raw.isYes("VALIDATE")
	if raw != nil && validates && s.config.vectorWith("VM_MAD", "NAME", strings.ToLower(raw["TYPE"])) == nil {
		return errors.New("Invalid RAW section: unsupported TYPE")
	}
	return nil
}

var (
	bootDevice = regexp.MustCompile(`^(DISK|NIC)(\d+)$`)
	videoType  = regexp.MustCompile(`^(vga|cirrus|none|virtio)$`)
	resolution = regexp.MustCompile(`^(\d+x\d+)?$`)
)

// finishHardware checks and normalises the sections as they will be stored.
func finishHardware(t template) error {
	if graphics := t.vector("GRAPHICS"); graphics != nil {
		longest := map[string]int{"vnc": 8, "spice": 59}[strings.ToLower(graphics["TYPE"])]
		if password := graphics["PASSWD"]; longest > 0 && len(password) > longest {
			graphics["PASSWD"] = password[:longest]
		}
	}
	return cmp.Or(setBootOrder(t), finishVideo(t.vector("VIDEO")))
}

func setBootOrder(t template) error {
	for _, device := range append(t.vectors("DISK"), t.vectors("NIC")...) {
		delete(device, "ORDER")
	}
	order := t.vector("OS")["BOOT"]
	if order == "" {
		return nil
	}
	for i, name := range strings.Split(strings.ToUpper(order), ",") {
		match := bootDevice.FindStringSubmatch(name)
		if match == nil || t.vectorWith(match[1], match[1]+"_ID", match[2]) == nil {
			return fmt.Errorf("Wrong OS/BOOT value: %q", order)
		}
		t.vectorWith(match[1], match[1]+"_ID", match[2])["ORDER"] = fmt.Sprint(i + 1)
	}
	return nil
}

func finishVideo(video vector) error {
	if video == nil {
		return nil
	}
	video["TYPE"] = strings.ToLower(video["TYPE"])
	switch {
	case !videoType.MatchString(video["TYPE"]):
		return errors.New("Invalid video TYPE, should be either: none, vga, cirrus, or virtio")
	case (video.isYes("IOMMU") || video.isYes("ATS")) && video["TYPE"] != "virtio":
		return errors.New("IOMMU and ATS are only available for virtio TYPE")
	case video["VRAM"] != "" && video.number("VRAM") < 1024:
		return errors.New("Invalid VRAM value in VIDEO attribute, must be >= 1024")
	case !resolution.MatchString(video["RESOLUTION"]):
		return errors.New("Invalid RESOLUTION string format")
	}
	return nil
}
