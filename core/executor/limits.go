package executor

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// limits is one check of an operator's plan.
type limits struct {
	*kind.Planning
	// groups are the names of the admins', the operators' and the approvers'.
	groups []string
	// guarded may be called once the users, the groups and the ACL rules have been read.
	guarded  func() guarded
	object   core.Ref
	findings []core.Finding
}

// Check gives the blockers for all that no approval lets an operator do. groups names those of the operators and the
// approvers. The result is whole only if nothing is left to read.
func Check(whole *plan.Plan, groups []string, cloud *core.Snapshot) ([]core.Finding, core.Needs) {
	l := &limits{Planning: kind.NewPlanning(kinds.All, cloud), groups: groups}
	l.guarded = sync.OnceValue(l.findGuarded)
	l.Replay(whole.Changes)
	for _, p := range append([]*plan.Plan{whole}, whole.Then...) {
		for _, change := range p.Changes {
			l.object = change.Object
			l.checkAccess(change)
			if change.Object.Kind.IsPattern() {
				l.checkTemplate(change)
			}
			for _, step := range change.Steps {
				l.checkStep(step)
			}
		}
	}
	return l.findings, l.AllNeeds()
}

func (l *limits) report(severity core.Severity, text *core.FindingText) {
	finding := text.About(l.object, severity)
	// The findings of one object follow each other.
	for _, earlier := range slices.Backward(l.findings) {
		if earlier.Object != l.object {
			break
		}
		if earlier == finding {
			return
		}
	}
	l.findings = append(l.findings, finding)
}

func (l *limits) keepForAdmins(what core.Message) { l.report(core.Blocker, msgAdminOnly.With(what)) }

func (l *limits) checkStep(step plan.Step) {
	for _, edit := range step.Sets {
		l.checkHostKeys(edit)
		l.checkSecrets(edit)
	}
	if step.Guest != nil {
		step.Guest.EachText(func(field core.Field, text *value.Value) {
			l.checkSecrets(plan.Edit{Field: field, After: *text})
		})
	}
	if original := step.Original(l.object.Kind); original != nil {
		l.checkOriginal(*original, step)
	}
}

// hostKey matches the keys of a template that name a file or a program on a host or on the front end.
var hostKey = regexp.MustCompile(`^(RAW|EMULATOR|KERNEL|INITRD|BOOTLOADER|FILES|SOURCE|PATH|BRIDGE_LIST|CEPH_KEY|` +
	`SCRIPT|COMMAND|NVRAM|\w+_(PATH|DIR|DIRS|DIRECTORIES|CONF|ROOT|OPTIONS|SCRIPT))$`)

// driverKey matches those that name a driver or a firmware. Each is a path only if it has a slash.
var driverKey = regexp.MustCompile(`^(\w+_MAD\w*|\w+_DRIVER|TYPE|FIRMWARE)$`)

var webAddress = regexp.MustCompile(`^https?://\S+$`)

// checkHostKeys keeps operators from running anything on a host, and from reading its files.
func (l *limits) checkHostKeys(edit plan.Edit) {
	section := edit.Field.Section.ServerName()
	before := textsOf(edit.Field, edit.Before)
	after := textsOf(edit.Field, edit.After)
	if key, _ := core.ParseSectionKey(edit.Field.Key); edit.Field.Section == core.SectionOther {
		section = strings.ToUpper(key.Name)
	}
	isHidden := edit.Before.IsSecret() || edit.After.IsSecret()
	for key := range joined(before, after) {
		switch {
		case before[key] == after[key] && !isHidden:
		case section == "RAW" || key == "RAW":
			l.keepForAdmins(rawSettings)
		case l.isPath(section, key, after[key]):
			l.keepForAdmins(msgHostPath.With(edit.Field))
		}
	}
}

func (l *limits) isPath(section, key, text string) bool {
	isForGuests := l.object.Kind.RunsGuests() || l.object.Kind.IsPattern() || l.object.Kind.Main() == model.KindUser
	switch {
	case section == "CONTEXT" || section == core.UserInputs:
		return key == "FILES"
	case section == "TAGS" && isForGuests:
		return key == "EMULATOR"
	case key == "PATH" && webAddress.MatchString(text):
		return false
	}
	mayHaveSlash := strings.Contains(text, "/") || strings.Contains(text, value.Masked)
	// Of all keys, only the root device of a guest has a path that is known to be none on a host.
	isAbsolute := strings.HasPrefix(text, "/") && key != "ROOT"
	return hostKey.MatchString(key) || driverKey.MatchString(key) && mayHaveSlash || isAbsolute
}

// textsOf gives what a value holds, as it is shown, under the server's keys.
func textsOf(field core.Field, held value.Value) map[string]string {
	texts := map[string]string{}
	for _, record := range held.Records() {
		for key, text := range record {
			texts[key.ServerName()] += text
		}
	}
	key := field.Key.ServerName()
	if inSection, _ := core.ParseSectionKey(field.Key); field.Section == core.SectionOther {
		key = strings.ToUpper(cmp.Or(inSection.Key, inSection.Name))
	}
	if len(texts) == 0 && !held.IsAbsent() {
		texts[key] = held.String()
	}
	return texts
}

func joined(first, second map[string]string) map[string]string {
	all := maps.Clone(first)
	maps.Copy(all, second)
	return all
}

var (
	// runKey matches the keys whose texts a guest runs, or lets somebody in by.
	runKey = regexp.MustCompile(`SCRIPT|USER_?DATA|COMMAND|(^|_)(CMD|EXEC)($|_)|SSH\w*KEY|PUBLIC_KEY|AUTHORIZED_KEY`)
	// plainSecret has nothing by which it could end a word of a script, and begin a command.
	plainSecret = regexp.MustCompile(`^[\w+/=.,:@%^~-]*$`)
	// lookup is where the server puts in a value of another object.
	lookup = regexp.MustCompile(`(?i)\$\{?(?:USER|NETWORK|IMAGE)\s*\[\s*([\w/]*)`)
	// publicKey matches the keys of other objects that a context may take in.
	publicKey = regexp.MustCompile(`^(SSH_PUBLIC_KEY|NAME|ID|DNS|GATEWAY6?|NETWORK_(ADDRESS|MASK)|SEARCH_DOMAIN|` +
		`(GUEST_)?MTU|(IP6_)?(METHOD|METRIC|ROUTES)|PREFIX_LENGTH|VLAN_ID|EXTERNAL)$`)
)

func isPublicKey(key string) bool { return publicKey.MatchString(strings.ToUpper(key)) }

// checkSecrets makes sure that a reviewer sees what will run, and that no secret moves.
func (l *limits) checkSecrets(edit plan.Edit) {
	after := edit.After
	l.checkLookups(edit.Field, after.Reveal()+edit.Formula.Reveal())
	isOdd := func(secret string) bool { return !plainSecret.MatchString(secret) }
	isRun := runKey.MatchString(strings.ToUpper(string(edit.Field.Key)))
	hasMask := strings.Contains(after.Reveal(), value.Masked) || slices.Contains(after.Secrets(), value.Masked)
	switch {
	case edit.KeepsSecrets, hasMask:
		l.report(core.Blocker, msgCopies.With(edit.Field))
	case isRun && after.IsSecret() && strings.Trim(strings.Join(after.Outline().Pieces(), ""), " \t\n") == "":
		l.report(core.Blocker, msgHiddenScript.With(edit.Field))
	case isRun && slices.ContainsFunc(after.Secrets(), isOdd):
		l.report(core.Blocker, msgOddSecret.With(edit.Field))
	case edit.Before.IsSecret() && after.IsSecret():
		l.report(core.Note, msgNotCompared.With(edit.Field))
	}
}

func (l *limits) checkLookups(field core.Field, text string) {
	for _, match := range lookup.FindAllStringSubmatch(text, -1) {
		if !isPublicKey(match[1]) {
			l.report(core.Blocker, msgLooksUp.With(field))
		}
	}
}

var (
	aclRules     = core.DefineText("executor.acl-rules", "ACL rules")
	rawSettings  = core.DefineText("executor.raw", "RAW settings")
	guardedUsers = core.DefineText("executor.guarded-users",
		"admins, approvers, operators, servers' users, and whoever can manage those")
	msgGuardedGroup  = core.DefineMessage("executor.guarded-group", "the group %s and who is in it")
	msgAdminsOfGroup = core.DefineMessage("executor.admins-of-group",
		"the admins of the group %s, which has an admin, an approver or an operator in it")
	msgHostPath = core.DefineMessage("executor.host-path", "paths on a host, as in %s")

	msgAdminOnly = core.DefineFinding(core.CodeAdminOnly, "executor.admin-only",
		"only an admin's own rights change %s.", "Ask an admin to make this change.")
	msgCopies = core.DefineFinding(core.CodeOperatorSecret, "executor.copies",
		"%s would take in a secret that is in the cloud, and an operator's plan copies none.",
		"Give the whole value, with its secrets.")
	msgLooksUp = core.DefineFinding(core.CodeOperatorSecret, "executor.looks-up",
		"%s has the server put in a value of another object, which could be a secret.",
		"Give the value itself, or ask an admin to make this change.")
	msgOriginalHasSecret = core.DefineFinding(core.CodeOperatorSecret, "executor.original-has-secret",
		"%s has a secret in %s, and an operator's plan copies none.",
		"Give that a value of its own, or ask an admin to make this change.")
	msgHiddenScript = core.DefineFinding(core.CodeOperatorSecret, "executor.hidden-script",
		"%s is secret as a whole, so a reviewer cannot see what will run.",
		"Write it in clear, and put the secret into a context variable of its own.")
	msgOddSecret = core.DefineFinding(core.CodeOperatorSecret, "executor.odd-secret",
		"a secret within %s has a blank, a quote or another sign that could hide a command from a reviewer.",
		"Put the secret into a context variable of its own.")
	msgNotCompared = core.DefineFinding(core.CodeOperatorSecret, "executor.not-compared",
		"an operator's plan compares no secret, so every plan writes %s.", "")
)
