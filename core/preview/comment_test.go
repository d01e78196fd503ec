package preview

import (
	"fmt"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func TestACommentFitsAndBeginsWithWhatIsBlocked(t *testing.T) {
	p := &plan.Plan{Cloud: "production"}
	for id := range core.ID(3000) {
		text := fmt.Sprint(id, strings.Repeat("`é", int(id)%300))
		edit := plan.Edit{Field: core.Field{Section: core.SectionTags, Key: "A"}, After: value.Plain(text)}
		p.Changes = append(p.Changes, plan.Change{
			Object: core.Ref{Kind: "vm", ID: id, Name: "vm-" + id.String()},
			Steps:  []plan.Step{{Op: plan.OpUpdate, Sets: []plan.Edit{edit}}},
		})
	}
	p.Findings = []core.Finding{{
		Severity: core.Blocker,
		Object:   p.Changes[2999].Object,
		Message:  core.Verbatim(strings.Repeat("`", 100_000)),
	}}
	comment := Comment(p, nil, false)
	first := strings.Index(comment, "! vm vm-2999")
	if len(comment) > longestComment || first < 0 || first > strings.Index(comment, "~ vm") ||
		!strings.Contains(comment, "no room for 2") {
		t.Errorf("it has %d bytes:\n%.500s", len(comment), comment)
	}
}
