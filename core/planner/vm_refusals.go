package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

// checkResources foresees the refusals of a creation that lie in the images, networks and VM group of its template.
// Those can change at any time, so it is asked again before a stored plan runs.
func (j *vmJob) checkResources() {
	if j.vm.Lock.Level == core.LockUse {
		j.refuse(fmt.Sprintf("Have its owner run onetemplate unlock %d.", j.template.ID), "it is locked")
	}
	os := j.vm.Section(core.SectionOS)
	datastores := slices.Concat(
		j.checkDisks(),
		j.checkFiles("KERNEL_DS", os["KERNEL_DS"], core.ImageKernel),
		j.checkFiles("INITRD_DS", os["INITRD_DS"], core.ImageRamdisk),
	)
	j.checkFiles(string(core.KeyFiles), j.sectionAfter(core.SectionContext)[string(core.KeyFiles)], core.ImageContext)
	j.checkCommonCluster(datastores, j.checkNetworks())
	j.checkVMGroup()
}

// checkCommonCluster requires a cluster that has all of the VM's datastores and networks.
func (j *vmJob) checkCommonCluster(datastores []core.ID, networks []*core.Network) {
	var names []string
	var common []core.ID
	narrow := func(name string, clusters []core.ID) {
		if len(names) == 0 {
			common = slices.Clone(clusters)
		}
		names = append(names, name)
		common = slices.DeleteFunc(common, func(id core.ID) bool { return !slices.Contains(clusters, id) })
	}
	for _, id := range distinctIDs(datastores) {
		if datastore, readStatus := j.cloud.Datastores.Get(id); j.has(core.KindDatastore, core.NoID) && readStatus == core.Seen {
			narrow("datastore "+datastore.Name, datastore.Clusters)
		}
	}
	for _, network := range networks {
		narrow("network "+network.Name, network.Clusters)
	}
	// What this plan adds to a cluster comes before the creation, and may be just what is missing.
	if len(names) > 0 && len(common) == 0 && len(j.members) == 0 {
		j.refuse("Add what is missing to a cluster.", "no cluster has %s", core.List(slices.Compact(names), "and"))
	}
}

func (j *vmJob) checkVMGroup() {
	membership := j.vm.Vector("VMGROUP")
	if membership == nil || !j.has(core.KindVMGroup, core.NoID) {
		return
	}
	device := core.Attrs{"VMGROUP": membership["VMGROUP_NAME"], "VMGROUP_UID": membership["VMGROUP_UID"]}
	if device["VMGROUP"] == "" {
		device["VMGROUP_ID"] = membership["VMGROUP_ID"]
	}
	group, found := referredTo(j.planner, &j.cloud.VMGroups, device, "VMGROUP", func(group *core.VMGroup) core.Named { return group.Owner })
	switch {
	case !found:
		j.refuse(fixTemplate, "%s can use no VM group %s", j.site.Caller.Name, device["VMGROUP"]+device["VMGROUP_ID"])
	case !slices.ContainsFunc(group.Roles, func(role core.Role) bool { return role.Name == membership["ROLE"] }):
		j.refuse(fixTemplate, "the VM group %s has no role %q", group.Name, membership["ROLE"])
	}
}

// checkTemplateValues foresees the refusals of a creation that lie in the template's own values.
// The server checks none of them when a template is saved.
func (j *vmJob) checkTemplateValues() {
	tags, context := j.vm.Tags, j.sectionAfter(core.SectionContext)
	if tags.IsYes("VROUTER") {
		j.refuse("Use onevrouter instantiate.", "it is a virtual router's")
	}
	if len(j.vm.Vectors["OS"]) > 1 {
		j.refuse(fixTemplate, "it has more than one OS section")
	}
	if mode := strings.ToUpper(tags["MEMORY_RESIZE_MODE"]); mode != "" && mode != "BALLOONING" && mode != "HOTPLUG" {
		j.refuse(fixTemplate, "its MEMORY_RESIZE_MODE must be BALLOONING or HOTPLUG")
	}
	for _, key := range []string{"CPU_COST", "MEMORY_COST", "DISK_COST"} {
		if number(tags[key]) < 0 {
			j.refuse(fixTemplate, "its %s is negative", key)
		}
	}
	if text := j.vm.Template["VCPU"]; text != "" && j.want.VCPU.Or(j.vm.VCPU) <= 0 {
		j.refuse("Give vcpu in this block.", "its VCPU is no positive number")
	}
	const highestPort = 65535
	if port := j.vm.Section(core.SectionGraphics)["PORT"]; port != "" && (!portForm.MatchString(port) || number(port) > highestPort) {
		j.refuse(fixTemplate, "its GRAPHICS has no proper PORT")
	}
	for _, device := range j.vm.Vectors["PCI"] {
		if device["VENDOR"]+device["DEVICE"]+device["CLASS"]+device["SHORT_ADDRESS"] == "" {
			j.refuse(fixTemplate, "a PCI section must give VENDOR, DEVICE, CLASS or SHORT_ADDRESS")
		}
	}
	if context.IsYes("TOKEN") && !j.site.HasOneGate && !j.want.Context["TOKEN"].Given {
		j.refuse(`Set ONEGATE_ENDPOINT in oned.conf, or give context = { TOKEN = "NO" }.`, "its context asks for a token, and the server has no OneGate")
	}
	for key, text := range sorted(context) {
		if key != string(core.KeyFiles) && !j.want.Context[core.Key(key)].Given && !parses(text) {
			j.refuse(fmt.Sprintf("Give %s another value in this block's context, or correct the template.", key),
				"context.%s has a $ that the server cannot read as a variable", key)
		}
	}
	requirements := core.Field{Section: core.SectionTags, Key: "SCHED_REQUIREMENTS"}
	if !parses(editedTo(j.tags, requirements).Or(j.stored(requirements)).Reveal()) {
		j.refuse("Correct it.", "SCHED_REQUIREMENTS has a $ that the server cannot read as a variable")
	}
	j.noteRestricted()
}

var (
	portForm = regexp.MustCompile(`^\d+$`)
	// refusedAfter is the part of troubleAfter that makes the server refuse the whole.
	refusedAfter = regexp.MustCompile(`^(?:[ \t]*[,=\]]|[\w\[])`)
)

// parses reports whether the server can read all the variables of a text.
func parses(text string) bool {
	for {
		text = text[len(literalText.FindString(text)):]
		if text == "" {
			return true
		}
		use := variableUse.FindString(text)
		text = text[len(use):]
		if use == "" || refusedAfter.MatchString(text) {
			return false
		}
	}
}

// noteRestricted tells of the one right that a creation can need and that no plain user can read.
func (j *vmJob) noteRestricted() {
	if j.site.Caller.IsAdmin() {
		return
	}
	for _, path := range j.site.Restricted {
		section, key, isNested := strings.Cut(path, "/")
		hasIt := slices.ContainsFunc(j.vm.Vectors[section], func(attrs core.Attrs) bool { return !isNested || attrs[key] != "" })
		if hasIt || j.vm.Tags[path] != "" {
			j.note(problemf(core.CodeUnchecked, "%s has the restricted attribute %s, so %s needs the right to create templates (CREATE TEMPLATE). "+
				"Only admins can read who has it.", j.template, path, j.site.Caller.Name))
			return
		}
	}
}

// checkOwnersValues tells of each $USER[KEY] in the template's context for which the owner has no value.
func (j *vmJob) checkOwnersValues() {
	for _, field := range j.vm.Sealed {
		if j.changesHands() && field.Section == core.SectionContext && !j.want.Context[field.Key].Given {
			j.block(j.origin, problemf(core.CodeSecretUnreadable, "the template's %s is encrypted. If it names the owner, the VM would get the value of %s.",
				field, j.site.Caller.Name).fix("Give %s in this block's context, or have an admin apply this.", field.Key))
		}
	}
	for key, text := range sorted(j.vm.Section(core.SectionContext)) {
		if j.want.Context[core.Key(key)].Given {
			continue
		}
		for _, use := range anyVariable.FindAllStringSubmatch(text, -1) {
			if strings.EqualFold(use[1], "USER") && use[2] != "" && !strings.EqualFold(use[2], "TEMPLATE") {
				j.checkOwnersValue(core.Key(key), core.Field{Section: core.SectionTags, Key: core.Key(strings.ToUpper(use[2]))})
			}
		}
	}
}

func (j *vmJob) checkOwnersValue(key core.Key, tag core.Field) {
	isSecret := j.masker.IsSecretKey(tag, "") || j.masker.IsSecretKey(core.Field{Section: core.SectionContext, Key: key}, "")
	if !isSecret && !j.changesHands() {
		return
	}
	if value := j.ownersTag(tag); value.Reveal() != "" || value.IsSealed() {
		return
	}
	found := problemf(core.CodeInvalidValue, "the template fills context.%s from its owner's tag %s, and %s has none.", key, tag.Key, j.owner.Name).
		fix("Give the user that tag, or give %s in this block's context.", key)
	switch {
	case isSecret && j.changesHands():
		j.block(j.origin, found)
	case isSecret, !strings.EqualFold(j.vm.Section(core.SectionContext)[string(key)], "$USER["+string(tag.Key)+"]"):
		// Where the variable is the whole value, the key's own row tells.
		found.code = core.CodeSideEffect
		j.warn(j.origin, found)
	}
}
