package planner

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

var (
	networkKey   = regexp.MustCompile(`^ETH(\d+)_(\w+)$`)
	generatedKey = regexp.MustCompile(`^(DISK_ID|TARGET|PCI\d+_\w+|DISK\d+_MOUNT_(TAG|POINT))$`)
)

// pairSeparator is what the server joins context keys with while it expands variables.
const pairSeparator = "@^_^"

func (j *vmJob) contextEdits() []core.Edit {
	var edits []core.Edit
	for key, wish := range sorted(j.want.Context) {
		field := core.Field{Section: core.SectionContext, Key: key}
		stored := j.stored(field)
		if stored.Equal(wish.Value) {
			continue
		}
		if j.vm.Section(core.SectionContext) == nil {
			j.block(wish.Origin, problemf(core.CodeNoContext, "the VM was created without a context, and the server cannot add one. Only a new VM could have it, and none is ever replaced to make an edit.").
				fix("Create one under another name, with template and this context."))
			return nil
		}
		if edit, ok := j.contextEdit(field, stored, wish); ok {
			edits = append(edits, edit)
		}
	}
	return edits
}

func (j *vmJob) contextEdit(field core.Field, stored core.Value, wish core.Wish[core.Value]) (core.Edit, bool) {
	// What is given as a secret is meant letter for letter, and nobody could see what the server made of it.
	if wish.Value.IsSecret() && hasVariable(wish.Value.Reveal()) {
		j.block(wish.Origin, mangled(field, "is a secret with a $, which the server would take for a variable"))
		return core.Edit{}, false
	}
	formula := j.masker.Mask(field, wish.Value)
	result, found := j.expand(field, formula, false)
	if found != nil {
		j.block(wish.Origin, found)
		return core.Edit{}, false
	}
	edit, differs := j.textEdit(field, stored, result)
	if !differs {
		return edit, false
	}
	if formula.IsSecret() && !result.Equal(formula) {
		j.warn(wish.Origin, problemf(core.CodeSideEffect, "%s is not stored as it is written: the server fills in %s.", field, variablesIn(formula.Reveal())).
			fix("If the $ belongs to the secret, use the key %s_BASE64 with base64encode(...).", field.Key))
	}
	// Sending the result leaves the server nothing to decide, unless it would expand that again.
	if strings.Contains(result.Reveal(), "$") && !result.Equal(formula) {
		edit.Formula = edit.After.WithText(core.AsStored(formula.Reveal()))
		if edit.After.IsSecret() {
			edit.Before, edit.After = edit.Before.Concealed(), edit.After.Concealed()
			edit.KeepsSecrets = false
		}
	}
	if found = j.refusedInContext(edit); found != nil {
		j.block(wish.Origin, found)
		return edit, false
	}
	j.noteGeneratedKeys(edit)
	return edit, j.accept(edit, wish.Origin)
}

func (j *vmJob) refusedInContext(edit core.Edit) *problem {
	field, key, text := edit.Field, string(edit.Field.Key), edit.After.Reveal()
	isYes := strings.EqualFold(text, "yes")
	switch nic := networkKey.FindStringSubmatch(key); {
	case generatedKey.MatchString(key):
		return problemf(core.CodeServerOwned, "the server sets %s itself and ignores any change.", field).fix("Remove it from the spec.")
	case key == "FILES_DS" && !edit.After.IsAbsent():
		return problemf(core.CodeServerOwned, "the server turns %s into paths that cannot be compared with a spec.", field).fix("Set it with onevm updateconf.")
	case nic != nil && edit.After.IsAbsent() && j.rebuildsNetwork():
		return problemf(core.CodeNetworkContext, "%s would come back: with NETWORK = \"YES\" the server writes it from NIC %s.", field, nic[1]).
			fix("Remove %s from that NIC or its network.", nic[2])
	case nic != nil && !edit.After.IsAbsent() && !j.site.AllowsETHUpdates:
		return problemf(core.CodeNetworkContext, "the server writes %s from NIC %s, and refuses a change here.", field, nic[1]).
			fix("Set %s on that NIC or its network, or CONTEXT_ALLOW_ETH_UPDATES in oned.conf.", nic[2])
	case slices.Contains([]string{"NETWORK", "TOKEN", "REPORT_READY"}, key) && !isYes && switchWords[strings.ToLower(text)] == "YES":
		return problemf(core.CodeInvalidValue, "%s is switched on by \"YES\" alone; this value would switch it off.", field).fix(`Write "YES".`)
	case key == "TOKEN" && isYes && !j.site.HasOneGate:
		return problemf(core.CodeInvalidValue, "%s needs OneGate, and the server has no ONEGATE_ENDPOINT.", field).fix("Set that in oned.conf first.")
	case strings.HasSuffix(text, `\`):
		return mangled(field, "ends in a backslash, which the server would drop")
	case strings.Contains(text, pairSeparator):
		return mangled(field, `holds "`+pairSeparator+`", which the server would take as the start of another key`)
	}
	return nil
}

// rebuildsNetwork reports whether the VM's context will have NETWORK switched on.
func (j *vmJob) rebuildsNetwork() bool {
	return strings.EqualFold(j.want.Context["NETWORK"].Or(j.vm.Section(core.SectionContext).Value("NETWORK")).Reveal(), "yes")
}

func (j *vmJob) noteGeneratedKeys(edit core.Edit) {
	switch key, isYes := edit.Field.Key, strings.EqualFold(edit.After.Reveal(), "yes"); {
	case key == "NETWORK" && isYes:
		j.note(problemf(core.CodeSideEffect, "the server will also write the ETH keys of the context, from the VM's NICs."))
	case key == "TOKEN" && isYes:
		j.note(problemf(core.CodeSideEffect, "the server will also write ONEGATE_ENDPOINT and VMID into the context."))
	case networkKey.MatchString(string(key)) && j.rebuildsNetwork():
		j.warn(j.want.Context[key].Origin, problemf(core.CodeNetworkContext, "with NETWORK = \"YES\" the server writes %s anew from the NIC whenever it builds the context disk.", edit.Field).
			fix("To make it last, set it on the NIC or its network."))
	}
}

// reachesGuest reports whether the server hands the new context to a running guest.
// It overlooks a removal if the key sorts after all that are left.
func (j *vmJob) reachesGuest() bool {
	var lastKept string
	for key := range j.sectionAfter(core.SectionContext) {
		lastKept = max(lastKept, key)
	}
	isNoticed := func(e core.Edit) bool { return !e.After.IsAbsent() || string(e.Field.Key) < lastKept }
	return slices.ContainsFunc(j.context, isNoticed) || j.keepsFiles()
}

// whenGuestSees says what it means that the context of a running VM has been stored.
func (j *vmJob) whenGuestSees() string {
	if j.reachesGuest() {
		return "the guest gets the new context at once, and its context agent applies it"
	}
	return nextBoot
}

const nextBoot = "the guest sees the new context at its next boot"
