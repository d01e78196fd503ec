package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/kind"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// change is a plan that a command line asks for, without a file.
type change struct {
	runFlags
	consentFlags
	def            *kind.Def
	where, outPath string
	// asked are attributes whose secrets are typed hidden, and fromEnv those that variables hold,
	// as ATTRIBUTE=VARIABLE.
	asked, fromEnv []string
	// settings are for each of the objects.
	settings []spec.Setting
}

// changeCommand completes a command that changes some objects. prepare adds the settings that the command stands for.
func (a *App) changeCommand(cmd *cobra.Command, c *change, prepare func() error) *cobra.Command {
	a.addRunFlags(cmd, &c.runFlags)
	c.addLabelsTo(cmd)
	c.addAllowDeleteTo(cmd)
	if c.def.Kind.RunsGuests() {
		c.addTo(cmd, "may shut a guest down and start it again for an edit", "may wake a VM for an edit")
	}
	a.addEach(cmd)
	a.addSkipBlocked(cmd)
	cmd.Flags().StringVar(&c.where, "where", "", "only, or without names all, that fit the `FILTER`, as in onetui list")
	addOutTo(cmd, &c.outPath)
	cmd.RunE = a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
		if cmd.Flags().Changed("where") && strings.TrimSpace(c.where) == "" {
			return errors.New("--where is empty; to mean all, give the name '*'")
		}
		if err := cmp.Or(c.check(), checkOutPath(c.outPath), prepare()); err != nil {
			return err
		}
		return a.change(ctx, backend, c, args)
	})
	return cmd
}

func (a *App) change(ctx context.Context, backend Backend, c *change, args []string) error {
	names, err := c.takeAssignments(args)
	if err != nil {
		return err
	}
	if len(names) == 0 && c.where == "" && c.def.HasNoName {
		// The attributes say which one is meant.
		names = []string{"new"}
	}
	if len(names) == 0 && c.where == "" && !c.def.Kind.IsSingle() {
		return fmt.Errorf("name the %ss, or give --where", c.def.Kind.Noun())
	}
	if err := a.takeSecrets(ctx, c); err != nil {
		return err
	}
	if !slices.ContainsFunc(c.settings, c.isChange) {
		return errors.New("say what is to change, as ATTRIBUTE=VALUE; --help lists the attributes")
	}
	service, err := backend.service(ctx)
	if err != nil {
		return err
	}
	objects, err := c.find(ctx, service, names)
	if err != nil {
		return err
	}
	source := app.FromDraft(c.draftFor(objects))
	source.Amendments = a.amendments()
	proposal, err := service.Propose(ctx, source, a.tellOfWaiting)
	if faults, hasFaults := errors.AsType[app.SpecErrors](err); hasFaults {
		a.showFaults(faults[:1])
		return a.reportUnrun(planOfFaults(faults[:1]), c.runFlags)
	}
	if err != nil {
		return err
	}
	nameConsentFlags(proposal.Plan)
	if c.outPath != "" {
		flags := planFlags{asJSON: c.asJSON, outPath: c.outPath, run: c.runFlags}
		return a.showPlan(ctx, service, proposal, nil, flags)
	}
	return a.carryOut(ctx, service, proposal, c.runFlags)
}

func (c *change) isChange(setting spec.Setting) bool { return !c.def.Field(setting.Field).Option }

// takeAssignments gives the other arguments.
func (c *change) takeAssignments(args []string) (names []string, err error) {
	for _, arg := range args {
		if !spec.IsAssignment(arg) {
			names = append(names, arg)
			continue
		}
		attribute, text, _ := strings.Cut(arg, "=")
		field, fault := spec.ParseAttribute(c.def, attribute)
		if fault != nil {
			return nil, faultAsError(fault)
		}
		if scalar, _ := c.def.Scalar(field); scalar.Secret {
			return nil, fmt.Errorf("others can read a command line, so %s cannot be given there; use --ask %[1]s, or "+
				"--env %[1]s=VARIABLE", attribute)
		}
		if err := c.put(field, spec.ParseValue(c.def, field, text)); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func faultAsError(fault *kind.SpecError) error {
	return errors.New(strings.TrimSpace(fault.Cause + " " + fault.Remedy))
}

func (c *change) put(field core.Field, value value.Value) error {
	setting := spec.Setting{Object: core.Ref{Kind: c.def.Kind}, Field: field, Value: value}
	if fault := spec.Check(setting); fault != nil {
		return faultAsError(fault)
	}
	at := slices.IndexFunc(c.settings, func(s spec.Setting) bool { return s.Field.Address() == field.Address() })
	if at < 0 {
		c.settings = append(c.settings, setting)
		return nil
	}
	joined, isList := spec.Joined(c.def, field, c.settings[at].Value, value)
	if !isList {
		return fmt.Errorf("%s is given twice", c.def.SpecName(field))
	}
	c.settings[at].Value = joined
	return nil
}

func (a *App) takeSecrets(ctx context.Context, c *change) error {
	take := func(attribute string, read func() (value.Value, error)) error {
		field, fault := spec.ParseAttribute(c.def, attribute)
		if fault != nil {
			return faultAsError(fault)
		}
		secret, err := read()
		if err != nil {
			return err
		}
		if secret.Reveal() == "" {
			return fmt.Errorf("the secret for %s is empty, or its variable is not set", attribute)
		}
		return c.put(field, secret)
	}
	for _, pair := range c.fromEnv {
		attribute, variable, _ := strings.Cut(pair, "=")
		err := take(attribute, func() (value.Value, error) {
			return value.Secret(a.Getenv(variable)).From(value.Source{Env: variable}), nil
		})
		if err != nil {
			return err
		}
	}
	for _, attribute := range c.asked {
		err := take(attribute, func() (value.Value, error) { return a.askTwice(ctx, attribute) })
		if err != nil {
			return err
		}
	}
	return nil
}

// askTwice keeps a slip of the fingers, which nobody can see, from becoming a password.
func (a *App) askTwice(ctx context.Context, attribute string) (value.Value, error) {
	if _, isTerminal := descriptor(a.Stdin); !isTerminal {
		return value.Value{}, fmt.Errorf("there is no terminal to ask at; use --env %s=VARIABLE", attribute)
	}
	first, err := a.askHidden(ctx, "Secret for "+attribute+": ")
	if err != nil {
		return value.Value{}, err
	}
	second, err := a.askHidden(ctx, "Once more: ")
	if err == nil && first != second {
		err = errors.New("the two differ, so nothing was written")
	}
	return value.Secret(first), err
}

func (c *change) find(ctx context.Context, service app.Service, names []string) ([]core.Ref, error) {
	if c.where == "" {
		return service.Find(ctx, c.def, names)
	}
	rows, err := browse.ViewOf(c.def.Kind).Select(ctx, service, []*kind.Def{c.def}, c.where, false)
	if err != nil {
		return nil, err
	}
	var found []core.Ref
	for _, row := range rows {
		if len(names) == 0 || app.IsAmong(row.Ref, names) {
			found = append(found, row.Ref)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no %s that you may see fits that, so nothing was written", c.def.Kind.Noun())
	}
	return found, nil
}

func (c *change) draftFor(objects []core.Ref) *spec.Draft {
	draft := &spec.Draft{Source: "command line"}
	settings := slices.Clone(c.settings)
	for _, code := range c.given() {
		settings = append(settings, spec.Setting{Field: core.Field{Key: core.Consents[code]}, Value: value.Bool(true)})
	}
	for _, object := range objects {
		for _, setting := range settings {
			setting.Object = object
			setting.InBulk = len(objects) > 1 && object.ID != core.NoID && setting.Field.Is(core.KeyState)
			draft.Put(setting)
		}
	}
	return draft
}
