package app_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// changingPasswords is a cloud that stores another password than it is sent.
type changingPasswords struct{ app.Cloud }

func (c changingPasswords) Write(ctx context.Context, target core.Ref, step plan.Step) (core.ID, error) {
	step.Sets = slices.Clone(step.Sets)
	for i, edit := range step.Sets {
		if edit.Field.Is(core.KeyPassword) {
			step.Sets[i].After = value.Secret("another")
		}
	}
	return c.Cloud.Write(ctx, target, step)
}

func TestANewUsersPasswordIsReadBack(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	plan := r.plan(`user "xnew" { password = "the-one-asked-for" }`)
	r.cloud = changingPasswords{r.cloud}
	r.app.Engine.Grace = 100 * time.Millisecond
	run, err := r.apply(plan, unheard)
	if err != nil || run.Succeeded() ||
		!strings.Contains(run.Results[1].Message.String(), "password: the server has another one") {
		t.Errorf("got %+v, %v", run, err)
	}
}
