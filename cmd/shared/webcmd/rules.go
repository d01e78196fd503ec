package webcmd

import (
	"context"
	"errors"
	"fmt"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/policy"
	"oneplan/specfiles"
)

// setRules gives the app what decides who may apply which plan. It refuses what is wrong from the start.
func (f *flags) setRules(ctx context.Context) error {
	f.App.RequiresReview = f.requireReview
	if f.policies != nil {
		f.App.Policies = func() ([]policy.File, error) { return specfiles.ReadPolicies(f.policies...) }
		if err := checkPolicies(ctx, f.App); err != nil {
			return fmt.Errorf("--policy: %w", err)
		}
	}
	if f.executor == "" && f.operators == "" {
		return nil
	}
	if f.operators == "" {
		return errors.New("--operators must name a group")
	}
	as := f.As
	f.App.Executor = &app.Executor{
		Operators: f.operators,
		Connect: func(ctx context.Context, zone core.ID) (app.Cloud, error) {
			credentials, err := readCredentials("executor", f.executor)
			if err != nil {
				return nil, err
			}
			return as(credentials)(ctx, zone)
		},
	}
	return checkExecutor(ctx, f.App.Executor)
}

func checkPolicies(ctx context.Context, program *app.App) error {
	files, err := program.Policies()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return errors.New("there is no .hcl file in it")
	}
	reply, err := program.ReadPolicies(ctx, files, policy.NoQuestions)
	for _, fault := range reply.Faults {
		err = errors.Join(err, fmt.Errorf("%s: %s", fault.Origin, core.Sentences(fault.Message, fault.Remedy)))
	}
	return err
}

// checkExecutor lets a server start while OpenNebula is away.
func checkExecutor(ctx context.Context, executor *app.Executor) error {
	cloud, err := executor.Connect(ctx, core.NoID)
	if err != nil {
		return err
	}
	site, err := cloud.Site(ctx)
	switch {
	case errors.Is(err, core.ErrUnavailable):
	case err != nil:
		return fmt.Errorf("--executor: %w", err)
	case !site.Caller.IsAdmin():
		return fmt.Errorf("--executor: %s must be in the group oneadmin", site.Caller.Name)
	}
	return nil
}
