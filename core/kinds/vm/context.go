package vm

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var (
	networkKey   = regexp.MustCompile(`^ETH(\d+)_(\w+)$`)
	generatedKey = regexp.MustCompile(`^(DISK_ID|TARGET|PCI\d+_\w+|DISK\d+_MOUNT_(TAG|POINT))$`)
)

func isGeneratedContext(key core.Key) bool {
	isNamed := slices.Contains([]core.Key{model.KeyFiles, "ONEGATE_ENDPOINT", "VMID"}, key)
	// Every key of every VM comes here, and a pattern takes long even to fail.
	startsWith := func(start string) bool { return strings.HasPrefix(string(key), start) }
	if rest, isOfNIC := strings.CutPrefix(string(key), "ETH"); isOfNIC {
		name := strings.TrimLeft(rest, "0123456789")
		return name != rest && len(name) > 1 && name[0] == '_'
	}
	return isNamed || key == "TARGET" || key == "DISK_ID" ||
		(startsWith("PCI") || startsWith("DISK")) && generatedKey.MatchString(string(key))
}

func contextEdits(d draft) []plan.Edit {
	var edits []plan.Edit
	for key, wish := range core.Sorted(d.want.Context) {
		field := core.Field{Section: core.SectionContext, Key: key}
		stored := d.Stored(field)
		if stored.Equal(wish.Value) {
			continue
		}
		if d.vm.Section(core.SectionContext) == nil {
			d.Block(wish.Origin, msgNoContext.With())
			return nil
		}
		if edit, ok := contextEdit(d, field, stored, wish); ok {
			edits = append(edits, edit)
		}
	}
	return edits
}

func contextEdit(
	d draft, field core.Field, stored value.Value, wish core.Wish[value.Value],
) (plan.Edit, bool) {
	// What is given as a secret is meant letter for letter, and nobody could see what the server made of it.
	if wish.Value.IsSecret() && core.HasVariable(wish.Value.Reveal()) {
		d.Block(wish.Origin, kind.Mangled(field, msgSecretWithDollar.With()))
		return plan.Edit{}, false
	}
	formula := d.Masker.Mask(field, wish.Value)
	result, found := expandVariables(d, field, formula, false)
	if found != nil {
		d.Block(wish.Origin, found)
		return plan.Edit{}, false
	}
	edit, differs := d.TextEdit(field, stored, result)
	if !differs {
		return edit, false
	}
	if formula.IsSecret() && !result.Equal(formula) {
		d.Warn(wish.Origin, msgSecretIsExpanded.With(field, variablesIn(formula.Reveal()), field.Key))
	}
	// Sending the result leaves the server nothing to decide, unless it would expand that again.
	if strings.Contains(result.Reveal(), "$") && !result.Equal(formula) {
		edit.Formula = edit.After.WithText(value.AsStored(formula.Reveal()))
		if edit.After.IsSecret() {
			edit.Before = edit.Before.Concealed()
			edit.After = edit.After.Concealed()
			edit.KeepsSecrets = false
		}
	}
	found = refusedInContext(d.target, edit)
	if found != nil {
		d.Block(wish.Origin, found)
		return edit, false
	}
	noteGeneratedKeys(d.target, edit)
	return edit, d.Accept(edit, wish.Origin)
}

func refusedInContext(t *target, edit plan.Edit) *core.FindingText {
	field := edit.Field
	key := string(edit.Field.Key)
	text := edit.After.Reveal()
	isYes := strings.EqualFold(text, "yes")
	switch nic := networkKey.FindStringSubmatch(key); {
	case generatedKey.MatchString(key):
		return msgSetByServer.With(field)
	case key == "FILES_DS" && !edit.After.IsAbsent():
		return msgFilesNotComparable.With(field)
	case nic != nil && edit.After.IsAbsent() && rebuildsNetwork(t):
		return msgNICKeyReturns.With(field, nic[1], nic[2])
	case nic != nil && !edit.After.IsAbsent() && !t.Site.AllowsETHUpdates:
		return msgNICKeyRefused.With(field, nic[1], nic[2])
	case slices.Contains([]string{"NETWORK", "TOKEN", "REPORT_READY"}, key) && !isYes &&
		switchWords[strings.ToLower(text)] == "YES":
		return msgOnlyYes.With(field)
	case key == "TOKEN" && isYes && !t.Site.HasOneGate:
		return msgNeedsOneGate.With(field)
	case strings.HasSuffix(text, `\`):
		return kind.Mangled(field, msgEndsInBackslash.With())
	case strings.Contains(text, core.PairSeparator):
		return kind.Mangled(field, msgHoldsSeparator.With(core.PairSeparator))
	}
	return nil
}

// rebuildsNetwork reports whether the VM's context will have NETWORK switched on.
func rebuildsNetwork(t *target) bool {
	return strings.EqualFold(t.want.Context["NETWORK"].Or(t.vm.Section(core.SectionContext).Value("NETWORK")).
		Reveal(), "yes")
}

func noteGeneratedKeys(t *target, edit plan.Edit) {
	key := edit.Field.Key
	isYes := strings.EqualFold(edit.After.Reveal(), "yes")
	switch {
	case key == "NETWORK" && isYes:
		t.Note(msgWritesNICKeys.With())
	case key == "TOKEN" && isYes:
		t.Note(msgWritesOneGateKeys.With())
	case networkKey.MatchString(string(key)) && rebuildsNetwork(t):
		t.Warn(t.want.Context[key].Origin, msgNICKeyRewritten.With(edit.Field))
	}
}

// reachesGuest reports whether the server hands the new context to a running guest.
// It overlooks a removal if the key sorts after all that are left.
func reachesGuest(d draft) bool {
	var lastKept string
	for key := range d.sectionAfter(core.SectionContext) {
		lastKept = max(lastKept, key)
	}
	isNoticed := func(e plan.Edit) bool { return !e.After.IsAbsent() || string(e.Field.Key) < lastKept }
	return slices.ContainsFunc(d.context, isNoticed) || d.keepsFiles()
}

// whenGuestSees says what it means that the context of a running VM has been stored.
func whenGuestSees(d draft) core.Message {
	if reachesGuest(d) {
		return msgContextAppliesNow.With()
	}
	return nextBoot
}

var nextBoot = core.DefineText("vm.context-applies-at-boot", "the guest sees the new context at its next boot")

var (
	msgNoContext = core.DefineFinding(core.CodeNoContext, "vm.no-context",
		"the VM was created without a context, and the server cannot add one. Only a new VM could have it, "+
			"and none is ever replaced to make an edit.",
		"Create one under another name, with template and this context.")
	msgSecretWithDollar = core.DefineMessage("vm.secret-with-dollar",
		"is a secret with a $, which the server would take for a variable")
	msgSecretIsExpanded = core.DefineFinding(core.CodeSideEffect, "vm.secret-is-expanded",
		"%s is not stored as it is written: the server fills in %s.",
		"If the $ belongs to the secret, use the key %s_BASE64 with base64encode(...).")
	msgSetByServer = core.DefineFinding(core.CodeServerOwned, "vm.set-by-server",
		"the server sets %s itself and ignores any change.",
		"Remove it from the spec.")
	msgFilesNotComparable = core.DefineFinding(core.CodeServerOwned, "vm.files-not-comparable",
		"the server turns %s into paths that cannot be compared with a spec.",
		"Put it in the template, and create a new VM from that.")
	msgNICKeyReturns = core.DefineFinding(core.CodeNetworkContext, "vm.nic-key-returns",
		`%s would come back: with NETWORK = "YES" the server writes it from NIC %s.`,
		"Remove %s from that NIC or its network.")
	msgNICKeyRefused = core.DefineFinding(core.CodeNetworkContext, "vm.nic-key-refused",
		"the server writes %s from NIC %s, and refuses a change here.",
		"Set %s on that NIC or its network, or CONTEXT_ALLOW_ETH_UPDATES in oned.conf.")
	msgOnlyYes = core.DefineFinding(core.CodeInvalidValue, "vm.only-yes",
		`%s is switched on by "YES" alone; this value would switch it off.`,
		`Write "YES".`)
	msgNeedsOneGate = core.DefineFinding(core.CodeInvalidValue, "vm.needs-one-gate",
		"%s needs OneGate, and the server has no ONEGATE_ENDPOINT.",
		"Set that in oned.conf first.")
	msgEndsInBackslash = core.DefineMessage("vm.ends-in-backslash",
		"ends in a backslash, which the server would drop")
	msgHoldsSeparator = core.DefineMessage("vm.holds-separator",
		"holds %q, which the server would take as the start of another key")
	msgWritesNICKeys = core.DefineFinding(core.CodeSideEffect, "vm.writes-nic-keys",
		"the server will also write the ETH keys of the context, from the VM's NICs.",
		"")
	msgWritesOneGateKeys = core.DefineFinding(core.CodeSideEffect, "vm.writes-one-gate-keys",
		"the server will also write ONEGATE_ENDPOINT and VMID into the context.",
		"")
	msgNICKeyRewritten = core.DefineFinding(core.CodeNetworkContext, "vm.nic-key-rewritten",
		`with NETWORK = "YES" the server writes %s anew from the NIC whenever it builds the context disk.`,
		"To make it last, set it on the NIC or its network.")
	msgContextAppliesNow = core.DefineMessage("vm.context-applies-now",
		"the guest gets the new context at once, and its context agent applies it")
)
