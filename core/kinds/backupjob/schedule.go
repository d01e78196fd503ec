package backupjob

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/vm"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const backupAction = "backup"

var scheduleBlock = kind.Field{
	Name: "schedule",
	Type: kind.Part{
		Of:              model.KindSchedule,
		By:              kind.ByKeys,
		HasNoID:         true,
		MayBeComplete:   true,
		TakesExceptions: true,
		Keys:            []core.Key{"at", "days"},
		Fields:          vm.TimeFields(),
	},
	Doc: "When it runs. It is added if it is missing, in place of one that differs only in its time of day.",
}

// scheduled is how a plan holds those blocks.
var scheduled = kind.Field{
	Name: string(model.SectionScheduled),
	Type: kind.Entries{Accepts: func(key core.Key) bool {
		schedule, isKey := model.ParseScheduleKey(key)
		return strings.HasPrefix(string(key), backupAction+" #") || isKey && schedule.Action == backupAction &&
			schedule.Args == ""
	}},
	Write:   kind.Ops(model.OpSchedule, model.OpUnschedule),
	Label:   "action",
	Command: true,
	Irreversible: func(_ *kind.Undo, edit plan.Edit) *core.FindingText {
		if _, isStatable := model.ParseScheduleKey(edit.Field.Key); isStatable || edit.Before.IsAbsent() {
			return nil
		}
		return msgScheduleStaysGone.With(edit.Field.Key)
	},
}

var msgScheduleStaysGone = core.DefineFinding(core.CodeIrreversible, "backupjob.schedule-stays-gone",
	"the schedule %q stays removed, because no block can state it.", "Add it again with onebackupjob.")

// statable gives the job's schedules that a block could ask for.
func statable(object core.Object) []model.Schedule {
	return slices.DeleteFunc(slices.Clone(jobOf(object).Schedules), func(s model.Schedule) bool {
		return s.Repeat == model.RepeatOther || s.IsDone
	})
}

// writeSchedules adds the new times before it removes the old ones, so that no backup is missed.
func writeSchedules(s *kind.Subject) {
	wanted := map[core.Key]bool{}
	for _, wish := range s.Want.In(model.SectionScheduled) {
		wanted[wish.Field.Key] = wish.Adds()
	}
	existing := jobOf(s.Object).Schedules
	var blocks []vm.ScheduleBlock
	for _, part := range s.Want.Parts(core.Section(scheduleBlock.Name)) {
		if schedule, ok := vm.WithTimeOf(s, part, model.Schedule{ID: core.NoID, Action: backupAction}, existing); ok {
			blocks = append(blocks, vm.ScheduleBlock{PartWishes: part, Wanted: schedule})
		}
	}
	missing, replaced := vm.CompareSchedules(s, blocks, existing)
	for _, block := range missing {
		wanted[block.Wanted.Key()] = true
	}
	for _, old := range replaced {
		wanted[old.Key()] = false
	}

	var going []plan.Edit
	for key, isWanted := range core.Sorted(wanted) {
		field := core.Field{Section: model.SectionScheduled, Key: key}
		switch isThere := !s.Object.Value(field).IsAbsent(); {
		case isWanted && !isThere:
			s.Store(model.OpSchedule, plan.Edit{Field: field, After: value.Member})
		case isThere && !isWanted:
			going = append(going, plan.Edit{Field: field, Before: value.Member})
		}
	}
	for _, edit := range going {
		s.Store(model.OpUnschedule, edit)
	}
}

func exportSchedules(l kind.Listed) (settings []plan.Setting) {
	seen := map[core.Key]bool{}
	for _, schedule := range statable(l.Object) {
		if !seen[schedule.Key()] {
			part := kind.Labelled(core.Section(scheduleBlock.Name), model.KindSchedule, string(schedule.Key()))
			settings = append(settings, vm.TimeSettings(part, schedule)...)
		}
		seen[schedule.Key()] = true
	}
	return settings
}

func schedulesLeftOut(l kind.Listed) []plan.Setting {
	return vm.SchedulesLeftOut(jobOf(l.Object).Schedules, func(s model.Schedule) bool {
		return s.Repeat != model.RepeatOther
	})
}

// affectedVMs gives those that the job has or gets: its schedule and its settings hold for them.
func affectedVMs(now kind.Listed, change plan.Change) (all []core.Ref) {
	var members []core.Field
	if now.Object != nil {
		members = now.Object.FieldsIn(model.SectionVMs)
	}
	for _, edit := range change.Net() {
		if edit.Field.Section == model.SectionVMs {
			members = append(members, edit.Field)
		}
	}
	for _, member := range members {
		all = append(all, now.Cloud.Site.RefTo(model.KindVM, core.Named{ID: member.Of[0].ID}))
	}
	return all
}
