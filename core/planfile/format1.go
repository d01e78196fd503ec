package planfile

import (
	"regexp"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
)

// fromFormat1 converts a plan that release 0.1 has stored. Its sentences stay as they are, and it has no request.
// Nothing outside this file knows how that format differs.
func fromFormat1(body []byte) (*core.Plan, error) {
	var old Worded
	err := decode(string(body), &old, true)
	plan := &old.Plan
	plan.Format1 = body
	plan.Changes = []core.Change{}
	plan.Findings = []core.Finding{}
	for _, change := range old.Changes {
		plan.Changes = append(plan.Changes, changeFromFormat1(change))
	}
	for _, worded := range old.Findings {
		finding := worded.Finding
		finding.Message = core.Verbatim(worded.Message)
		finding.Remedy = core.Verbatim(worded.Remedy)
		plan.Findings = append(plan.Findings, finding)
	}
	return plan, err
}

func changeFromFormat1(old WordedChange) core.Change {
	change := old.Change
	change.Owner = strings.TrimPrefix(old.Detail, ownerDetail)
	for _, worded := range old.Steps {
		step := worded.Step
		step.Note = core.Verbatim(worded.Note)
		for _, edit := range worded.Sets {
			step.Sets = append(step.Sets, editFromFormat1(step.Op, edit))
		}
		for i, condition := range step.Expects {
			if condition.Field.Is(core.KeyLock) {
				step.Expects[i].Field.Key = core.KeyLocked
			}
			isDevices := condition.Field.Is(model.KeyDisks) || condition.Field.Is(model.KeyNetworks)
			if isDevices && condition.Value.Reveal() != "" {
				step.Expects[i].Value = core.Plain(deviceWords.Replace(condition.Value.Reveal()))
			}
		}
		change.Steps = append(change.Steps, step)
	}
	return change
}

var (
	// deviceWords are those that format 1 had within the lists of a VM's disks and networks.
	deviceWords = strings.NewReplacer("(persistent: its image stays)", "(persistent)",
		"network of the scheduler's choice", "network auto")
	// devicesRemark is what format 1 kept of a template.
	devicesRemark = regexp.MustCompile(`^disks: (.*); networks: (.*)$`)
	// shapeMarks started the texts that stood for more than a text.
	shapeMarks = map[string]core.Shape{"(section) ": core.ShapeSection, "(repeated) ": core.ShapeRepeated}
)

func editFromFormat1(op core.Op, old WordedEdit) core.Edit {
	edit := old.Edit
	edit.Remark = core.Verbatim(old.Remark)
	switch {
	case edit.Field.Is(model.KeyMayCreate) && !edit.After.IsAbsent():
		edit.After = core.Bool(true)
	case op == core.OpCheckEmpty:
		count, _, _ := strings.Cut(edit.Before.Reveal(), " ")
		edit.Before = core.Plain(count)
	case edit.Field.Is(model.KeyTemplate):
		if lists := devicesRemark.FindStringSubmatch(deviceWords.Replace(old.Remark)); lists != nil {
			edit.Remark = model.Devices(lists[1], lists[2])
		}
	case edit.Field.Section == core.SectionTags:
		for mark, shape := range shapeMarks {
			if text, isMarked := strings.CutPrefix(edit.Before.Reveal(), mark); isMarked {
				edit.Before = core.Plain(text).Shaped(shape)
			}
		}
	}
	return edit
}
