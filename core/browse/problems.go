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
	view.read = func(ctx context.Context, service app.Service) ([]*Row, app.Census, error) {
		problems, census, err := service.Problems(ctx)
		rows := make([]*Row, len(problems))
		for i, problem := range problems {
			rows[i] = newRow(ProblemKey(problem), []kind.Cell{
				{Text: string(problem.Code), Tone: problem.Code.Tone(), Rank: float64(problem.Code.Urgency())},
				{Text: problem.Object.String()},
				{Text: problem.Text},
			})
			rows[i].Problem = &problem
		}
		return rows, census, err
	}
	return view
}

// ProblemKey tells a problem from all others.
func ProblemKey(problem core.Problem) string {
	return strings.Join(append([]string{problem.Object.Key(), string(problem.Code)}, problem.Remedy...), " ")
}

// RemedyCommand gives the command line that does a problem's remedy, or "".
func RemedyCommand(problem core.Problem) string {
	if problem.Remedy == nil {
		return ""
	}
	return spec.CommandLine(slices.Concat(
		[]string{"onetui", "set", string(problem.Object.Kind), problem.Object.ID.String()}, problem.Remedy))
}

// StageRemedy stages that of a problem, and tells of that.
func StageRemedy(draft *spec.Draft, problem core.Problem) Remark {
	if problem.Remedy == nil {
		return Remark{Text: preview.Safe("No change can mend this. " + problem.Advice), Tone: core.Careful}
	}
	if err := app.StageRemedy(draft, problem); err != nil {
		return Remark{Text: preview.Safe("Nothing was staged: " + err.Error()), Tone: core.Bad}
	}
	text := fmt.Sprintf("Staged %s for %s.", strings.Join(problem.Remedy, " "), problem.Object)
	return Remark{Text: preview.Safe(text), Tone: core.Good}
}
