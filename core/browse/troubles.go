package browse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// Problems lists what needs attention.
var Problems = problemsView()

func problemsView() *View {
	view := newView(&kind.List{
		Name:    "Overview",
		Example: "problem:failed",
		Columns: []kind.Column{{Heading: "PROBLEM"}, {Heading: "OBJECT"}, {Heading: "WHAT", IsWide: true}},
	})
	view.read = func(ctx context.Context, session app.Session) ([]*Row, app.Census, error) {
		troubles, census, err := session.Troubles(ctx)
		rows := make([]*Row, len(troubles))
		for i, trouble := range troubles {
			rows[i] = newRow(TroubleKey(trouble), []kind.Cell{
				{Text: string(trouble.Code), Tone: trouble.Code.Tone(), Rank: float64(trouble.Code.Urgency())},
				{Text: trouble.Object.String()},
				{Text: trouble.Text},
			})
			rows[i].Trouble = &trouble
		}
		return rows, census, err
	}
	return view
}

// TroubleKey tells a trouble from all others.
func TroubleKey(trouble core.Trouble) string {
	return strings.Join(append([]string{trouble.Object.Key(), string(trouble.Code)}, trouble.Remedy...), " ")
}

// RemedyCommand gives the command line that does a trouble's remedy, or "".
func RemedyCommand(trouble core.Trouble) string {
	if trouble.Remedy == nil {
		return ""
	}
	return spec.CommandLine(slices.Concat(
		[]string{"onetui", "set", string(trouble.Object.Kind), trouble.Object.ID.String()}, trouble.Remedy))
}

// StageRemedy stages that of a trouble, and tells of that.
func StageRemedy(draft *spec.Draft, trouble core.Trouble) Remark {
	if trouble.Remedy == nil {
		return Remark{Text: preview.Safe("No change can mend this. " + trouble.Advice), Tone: core.Careful}
	}
	if err := app.StageRemedy(draft, trouble); err != nil {
		return Remark{Text: preview.Safe("Nothing was staged: " + err.Error()), Tone: core.Bad}
	}
	text := fmt.Sprintf("Staged %s for %s.", strings.Join(trouble.Remedy, " "), trouble.Object)
	return Remark{Text: preview.Safe(text), Tone: core.Good}
}
