package app_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/model"
)

// overtaken is a cloud in which something happens just before the first read of VMs.
type overtaken struct {
	app.Cloud
	happen func()
}

func (c overtaken) List(ctx context.Context, of core.Kind, page func([]core.Object)) error {
	c.happen()
	return c.Cloud.List(ctx, of, page)
}

func (c overtaken) Read(ctx context.Context, ref core.Ref, fields ...core.Field) (core.Object, error) {
	c.happen()
	return c.Cloud.Read(ctx, ref, fields...)
}

func (c overtaken) Observe(ctx context.Context, needs core.Needs, into *core.Snapshot) error {
	if len(needs.Searches) > 0 {
		c.happen()
	}
	return c.Cloud.Observe(ctx, needs, into)
}

func TestASecretThatIsWrittenDuringAReadIsMasked(t *testing.T) {
	vms := kinds.Of(model.KindVM)
	factsOf := func(item kind.Listed) string { return fmt.Sprintln(item.Observe().All()) }
	for name, read := range map[string]func(r *rig, s app.Session, web core.ID) (string, error){
		"list": func(_ *rig, s app.Session, _ core.ID) (shown string, err error) {
			err = s.List(t.Context(), []*kind.Def{vms}, func(page []kind.Listed) {
				for _, item := range page {
					shown += factsOf(item)
				}
			})
			return shown, err
		},
		"look": func(_ *rig, s app.Session, web core.ID) (string, error) {
			items, err := s.Look(t.Context(), vms, []core.ID{web})
			return factsOf(items[0]), err
		},
		"export": func(_ *rig, s app.Session, _ core.ID) (string, error) {
			export, err := s.Export(t.Context(), []core.Kind{model.KindVM}, nil, app.AsItIs)
			return fmt.Sprint(string(export.HCL()), export.LeftOut()), err
		},
		"plan": func(r *rig, s app.Session, _ core.ID) (string, error) {
			planner := *r
			planner.cloud = s.Cloud
			edits := planner.plan(`vm "xweb" { tags = { DSN = "plain" } }`).Changes[0].Steps[0].Sets
			return fmt.Sprint(edits[0].Field, edits[0].Before), nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, web, _ := withWeb(t, newHistory(t))
			write := r.propose(`vm "xweb" { tags = { DSN = sensitive("s3cret") } }`)
			session := r.session()
			session.Cloud = overtaken{r.cloud, sync.OnceFunc(func() {
				if _, err := r.session().Apply(t.Context(), write, app.Confirmation{}, app.Observer{}); err != nil {
					t.Error(err)
				}
			})}
			shown, err := read(r, session, core.ID(web))
			if err != nil || strings.Contains(shown, "s3cret") || !strings.Contains(shown, "DSN") {
				t.Errorf("got %s, %v", shown, err)
			}
		})
	}
}
