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

// backupWords gives the values that the keys of model.BackupSection take. The server reads any other as the default.
var backupWords = map[string]*regexp.Regexp{
	"MODE":            regexp.MustCompile(`^(FULL|INCREMENT)$`),
	"INCREMENT_MODE":  regexp.MustCompile(`^(CBT|SNAPSHOT)$`),
	"FS_FREEZE":       regexp.MustCompile(`^(NONE|AGENT|SUSPEND)$`),
	"BACKUP_VOLATILE": regexp.MustCompile(`^(YES|NO)$`),
	"INTERACTIVE":     regexp.MustCompile(`^(YES|NO)$`),
	"KEEP_LAST":       regexp.MustCompile(`^(0|[1-9]\d{0,8})$`),
	"DISK_IDS":        regexp.MustCompile(`^\d+(,\d+)*$`),
}

// newBackupKeysSince is the first release that has INTERACTIVE and DISK_IDS.
var newBackupKeysSince = core.Version{7, 4, 0}

func isBackupSetting(edit plan.Edit) bool {
	return edit.Field.Section == core.SectionOther && strings.HasPrefix(string(edit.Field.Key), model.BackupSection+".")
}

func isNoBackupSetting(edit plan.Edit) bool { return !isBackupSetting(edit) }

func backupField(key string) core.Field {
	return core.SectionKey{Name: model.BackupSection, Key: key}.Field()
}

// asBackupsStore gives the edits with the backup settings as the server has them: in upper case, and with a default
// for no value. It drops those that then change nothing, and blocks those that the server would not store.
func asBackupsStore(t *target, edits []plan.Edit) (kept []plan.Edit) {
	for _, edit := range edits {
		if !isBackupSetting(edit) {
			kept = append(kept, edit)
			continue
		}
		key, _ := core.ParseSectionKey(edit.Field.Key)
		text := strings.ToUpper(edit.After.Reveal())
		words := backupWords[key.Key]
		isTooNew := (key.Key == "INTERACTIVE" || key.Key == "DISK_IDS") && !t.Site.Version.AtLeast(newBackupKeysSince)
		origin := t.Want.Value(edit.Field).Origin
		edit.After = value.Optional(text)
		if text == model.BackupDefaults[key.Key] {
			edit.After = value.Value{}
		}
		switch {
		case edit.After.Equal(edit.Before):
		case words == nil || key.Place > 0 || isTooNew:
			t.Block(origin, msgNoBackupSetting.With(edit.Field))
		case text != "" && !words.MatchString(text), text == "" && key.Key == "DISK_IDS" && !t.isNew:
			t.Block(origin, msgBadBackupSetting.With(edit.Field, text))
		default:
			kept = append(kept, edit)
		}
	}
	return kept
}

func backupCall(d draft) plannedCall {
	edits := slices.DeleteFunc(slices.Clone(d.sections), isNoBackupSetting)
	return plannedCall{op: backupOpFor(edits), edits: edits, states: storedAnywhere}
}

// backupOpFor gives the step for edits of the backup settings. Without KEEP_LAST, the server keeps all backups.
func backupOpFor(edits []plan.Edit) plan.Op {
	keepsFewer := func(edit plan.Edit) bool {
		isLower := edit.Before.IsAbsent() || whole(edit.After.Reveal()) < whole(edit.Before.Reveal())
		return edit.Field.Key == backupField("KEEP_LAST").Key && !edit.After.IsAbsent() && isLower
	}
	if slices.ContainsFunc(edits, keepsFewer) {
		return model.OpKeepFewerBackups
	}
	return model.OpUpdateBackups
}

// checkIncrements blocks incremental backups of a VM that cannot have them, and settings that its job would replace.
func checkIncrements(d draft) {
	if !slices.ContainsFunc(d.sections, isBackupSetting) {
		return
	}
	if d.vm.BackupJob != "" {
		d.Block(d.Origin, msgJobHasBackupSettings.With(d.vm.BackupJob))
	}
	if kind.EditedTo(d.sections, backupField("MODE")).Or(d.Stored(backupField("MODE"))).IsAbsent() {
		if !kind.EditedTo(d.sections, backupField("INCREMENT_MODE")).Value.IsAbsent() {
			d.Block(d.Origin, msgNeedsIncrements.With())
		}
		return
	}
	isRaw := func(disk model.Device) bool {
		driver := disk.Attrs["TM_MAD"]
		isRawFile := strings.EqualFold(disk.Attrs["FORMAT"], "raw") &&
			slices.Contains([]string{"ssh", "local", "shared", "qcow2"}, driver)
		isThick := strings.HasPrefix(driver, "fs_lvm") && !disk.IsYes("LVM_THIN_ENABLE")
		return !disk.IsVolatile() && (isRawFile || isThick)
	}
	if len(d.vm.Snapshots)+len(d.snapshots.takes) > 0 ||
		slices.ContainsFunc(d.after.Devices(model.SectionDisk), isRaw) {
		d.Block(d.Origin, msgNoIncrements.With())
	}
}

var (
	msgNoBackupSetting = core.DefineFinding(core.CodeInvalidValue, "vm.no-backup-setting",
		"%s is no backup setting that this server has, so it would be dropped.",
		"Use MODE, INCREMENT_MODE, FS_FREEZE, KEEP_LAST or BACKUP_VOLATILE. "+
			"From 7.4 there are also INTERACTIVE and DISK_IDS.")
	msgBadBackupSetting = core.DefineFinding(core.CodeInvalidValue, "vm.bad-backup-setting",
		"%s cannot be %q. The server would store another value.",
		"MODE is FULL or INCREMENT, FS_FREEZE is NONE, AGENT or SUSPEND, and KEEP_LAST is a number. "+
			"DISK_IDS lists ids.")
	msgJobHasBackupSettings = core.DefineFinding(core.CodeConflict, "vm.job-has-backup-settings",
		"it is in backup job %s, which replaces its backup settings at each run.", "Change the settings of that job.")
	msgNeedsIncrements = core.DefineFinding(core.CodeInvalidValue, "vm.needs-increments",
		"INCREMENT_MODE is only for incremental backups.", "Set MODE to INCREMENT too.")
	msgNoIncrements = core.DefineFinding(core.CodeNotSupported, "vm.no-increments",
		"a VM that has snapshots or raw disks cannot have incremental backups.",
		"Delete its snapshots in a plan of their own, or keep to full backups.")
)
