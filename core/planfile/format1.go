package planfile

import (
	"regexp"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// fromFormat1 converts a plan that release 0.1 has stored. Its sentences stay as they are, and it has no request.
// Nothing outside this file knows how that format differs.
func fromFormat1(body []byte) (*plan.Plan, error) {
	var old Worded
	err := decode(string(body), &old, true)
	p := &old.Plan
	p.Format1 = body
	p.Changes = []plan.Change{}
	p.Findings = []core.Finding{}
	for _, change := range old.Changes {
		p.Changes = append(p.Changes, changeFromFormat1(change))
	}
	for _, worded := range old.Findings {
		finding := worded.Finding
		finding.Message = core.Verbatim(worded.Message)
		finding.Remedy = core.Verbatim(worded.Remedy)
		p.Findings = append(p.Findings, finding)
	}
	return p, err
}

func changeFromFormat1(old WordedChange) plan.Change {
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
				step.Expects[i].Value = value.Plain(deviceWords.Replace(condition.Value.Reveal()))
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
	shapeMarks = map[string]value.Shape{"(section) ": value.ShapeSection, "(repeated) ": value.ShapeRepeated}
)

func editFromFormat1(op plan.Op, old WordedEdit) plan.Edit {
	edit := old.Edit
	edit.Remark = core.Verbatim(old.Remark)
	switch {
	case edit.Field.Is(model.KeyMayCreate) && !edit.After.IsAbsent():
		edit.After = value.Bool(true)
	case op == plan.OpCheckEmpty:
		count, _, _ := strings.Cut(edit.Before.Reveal(), " ")
		edit.Before = value.Plain(count)
	case edit.Field.Is(model.KeyTemplate):
		if lists := devicesRemark.FindStringSubmatch(deviceWords.Replace(old.Remark)); lists != nil {
			edit.Remark = model.Devices(lists[1], lists[2])
		}
	case edit.Field.Section == core.SectionTags:
		for mark, shape := range shapeMarks {
			if text, isMarked := strings.CutPrefix(edit.Before.Reveal(), mark); isMarked {
				edit.Before = value.Plain(text).Shaped(shape)
			}
		}
	}
	return edit
}
