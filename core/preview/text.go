package preview

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/plan"
)

// Painter dresses one line of text in a tone.
type Painter func(core.Tone, string) string

// Unpainted is the Painter for plain text.
func Unpainted(_ core.Tone, text string) string { return text }

const (
	indent = "    "
	// The columns at which values and remarks start, unless what stands before them is wider.
	valueColumn, remarkColumn = 22, 50
)

var severityTones = map[core.Severity]core.Tone{
	core.Blocker: core.Bad,
	core.Warning: core.Careful,
	core.Note:    core.Faint,
}

// Text gives the preview for a terminal.
func (p Preview) Text(paint Painter) string {
	var text strings.Builder
	for _, entry := range p.Entries {
		text.WriteString(entry.Text(paint) + "\n")
	}
	for _, line := range p.Pace {
		text.WriteString(line + "\n")
	}
	return text.String() + p.Summary(paint) + "\n"
}

// Summary gives the preview's last line.
func (p Preview) Summary(paint Painter) string {
	switch t := p.Totals; {
	case t.Blockers > 0:
		return paint(core.Bad, fmt.Sprintf("Blocked: %s. Nothing will be written.", core.Count(t.Blockers, "blocker")))
	case t.IsEmpty():
		if t.LeftOut > 0 {
			return paint(core.Careful, "No changes.") + " " + p.Idle + t.leftOut()
		}
		return paint(core.Good, "No changes.") + " " + p.Idle
	default:
		return paint(core.Strong, "Plan: "+t.String())
	}
}

// Text gives one object's lines.
func (e Entry) Text(paint Painter) string {
	var text strings.Builder
	line := func(left string, tone core.Tone, right string) {
		if right != "" {
			left = padded(left, remarkColumn) + paint(tone, right)
		}
		text.WriteString(strings.TrimRight(left, " ") + "\n")
	}
	line(e.sign(paint)+" "+paint(core.Strong, e.Title), core.Careful, e.Cost)
	column := valueColumn
	for _, row := range e.Rows {
		column = max(column, min(len(indent)+ansi.StringWidth(row.Field)+2, remarkColumn))
	}
	if e.Members != nil {
		line(paint(core.Faint, padded(indent+"which", column))+e.Names(false), core.Faint, "")
	}
	for _, row := range e.Rows {
		values := row.After
		if row.Before != "" {
			values = row.Before + paint(core.Faint, " -> ") + row.After
		}
		line(padded(indent+row.Field, column)+values, core.Faint, row.Remark)
		for _, changed := range row.Diff {
			text.WriteString(indent + "  " + paint(diffTone(changed), changed[:1]+" "+changed[1:]) + "\n")
		}
	}
	if len(e.Steps) > 0 {
		line(paint(core.Faint, padded(indent+"steps", column))+strings.Join(e.Steps, ", "), core.Faint, "")
	}
	if e.When != "" {
		line(paint(core.Faint, padded(indent+"when", column))+e.When, core.Faint, "")
	}
	if e.Turn != "" {
		line(paint(core.Faint, padded(indent+"turn", column))+e.Turn, core.Faint, "")
	}
	for _, f := range e.Findings {
		fmt.Fprintf(&text, "%s%s %s\n", indent,
			paint(severityTones[f.Severity], fmt.Sprintf("%s %s:", f.Severity, f.Code)), f.Message)
		if f.Severity == core.Blocker && f.Origin.Line > 0 {
			place := paint(core.Faint, f.Origin.String())
			if f.Remedy != "" {
				place = paint(core.Faint, f.Origin.String()+":") + " " + f.Remedy
			}
			fmt.Fprintf(&text, "%s  %s\n", indent, place)
		} else if f.Remedy != "" {
			fmt.Fprintf(&text, "%s  %s\n", indent, f.Remedy)
		}
	}
	return text.String()
}

func (e Entry) sign(paint Painter) string {
	switch {
	case e.Blocked():
		return paint(core.Bad, "!")
	case e.Action == ActionAdd:
		return paint(core.Good, "+")
	case e.Action == ActionDelete:
		return paint(core.Bad, "-")
	case e.Action == ActionChange:
		return paint(core.Careful, "~")
	}
	return paint(core.Faint, "=")
}

func diffTone(line string) core.Tone {
	switch line[0] {
	case '+':
		return core.Good
	case '-':
		return core.Bad
	}
	return core.Faint
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 2))
}

// Faults gives the findings about a spec, each behind its place as compilers do.
func Faults(findings []core.Finding, paint Painter) string {
	var text strings.Builder
	for _, finding := range findings {
		text.WriteString(faultText(finding, paint))
	}
	return text.String() + "\n" +
		paint(core.Bad, fmt.Sprintf("The spec has %s. Nothing was written.", core.Count(len(findings), "error"))) + "\n"
}

func faultText(finding core.Finding, paint Painter) string {
	f := FindingOf(finding)
	if f.Object.Kind != "" {
		f.Message = Safe(f.Object.String()) + ": " + f.Message
	}
	return fmt.Sprintf("%s %s %s\n%s%s\n", paint(core.Strong, f.Origin.String()+":"),
		paint(core.Bad, string(f.Code)+":"), f.Message, indent, f.Remedy)
}

// Violations gives what policies say of objects as they are. With each, like ones are not folded into one.
func Violations(findings []core.Finding, each bool, paint Painter) string {
	if len(findings) == 0 {
		return paint(core.Good, "No policy denies or warns.") + "\n"
	}
	shown := Of(&plan.Plan{Findings: findings})
	if !each {
		shown = shown.Grouped()
	}
	var text strings.Builder
	for _, entry := range shown.Entries {
		text.WriteString(entry.Text(paint) + "\n")
	}
	denials := shown.Totals.Blockers
	summary := fmt.Sprintf("%s and %s.", core.Count(denials, "denial"), core.Count(len(findings)-denials, "warning"))
	return text.String() + paint(core.Strong, summary) + "\n"
}
