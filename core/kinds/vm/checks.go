package vm

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The health checks of a wait_for block.
const (
	keyTCP  core.Key = "tcp"
	keyHTTP core.Key = "http"
	keyExec core.Key = "exec"
)

// execSince is the first release that can run a command in a guest.
var execSince = core.Version{7, 2, 0}

var checkFields = []kind.Field{
	{
		Name: string(keyTCP),
		Type: kind.Scalar{Doc: "a port", Parse: parsePort},
		Doc:  "This port of the VM's own address takes a connection.",
	},
	{Name: string(keyHTTP), Type: httpType, Doc: "A GET on the VM's own address gives a status from 200 to 299."},
	{
		Name: string(keyExec),
		Type: commandType,
		Doc:  "The guest's agent runs this, without a shell, and it exits with 0. From 7.2.",
	},
}

var (
	httpType = kind.Scalar{
		Doc:         "`{ port = 8080, path = \"/health\" }`",
		Parse:       parseHTTP,
		MapKeys:     []string{"port", "path"},
		TakesSecret: true,
		Quoted:      true,
	}
	commandType = kind.Scalar{Doc: "a command", Parse: parseCommand, Quoted: true, TakesSecret: true}
	httpForm    = regexp.MustCompile(`^(\d*) ?(/.*)?$`)
	leadingPort = regexp.MustCompile(`^\d+`)
)

func parsePort(literal kind.Literal) (value.Value, *kind.SpecError) {
	port, err := strconv.ParseUint(literal.Text, 10, 16)
	if err != nil || port == 0 {
		return value.Value{}, kind.CannotBe(literal).Fix("Give a port from 1 to %d.", math.MaxUint16)
	}
	return value.Plain(strconv.FormatUint(port, 10)), nil
}

// parseHTTP gives the port and the path as one text, as in 8080/health.
func parseHTTP(literal kind.Literal) (value.Value, *kind.SpecError) {
	match := httpForm.FindStringSubmatch(literal.Text)
	isText := literal.Form == kind.FormText || literal.Form == kind.FormNumber
	if match == nil || !isText || !plan.IsHTTPPath(cmp.Or(match[2], "/")) {
		// The path is not quoted, because it may hold a secret.
		return value.Value{}, kind.SpecErrorf("is not a port with a path").
			Fix(`Give a port, and a path that starts with / and has no blank, as in { port = 8080, path = "/health" }.`)
	}
	port, fault := parsePort(kind.Literal{Text: cmp.Or(match[1], "80")})
	return value.Plain(port.Reveal() + cmp.Or(match[2], "/")), fault
}

// parseCommand refuses what the guest would not run as it is meant.
func parseCommand(literal kind.Literal) (value.Value, *kind.SpecError) {
	_, err := plan.GuestCommand(literal.Text)
	switch {
	case literal.Form != kind.FormText:
		return value.Value{}, kind.CannotBe(literal).Fix("Give a command, in quotes.")
	case errors.Is(err, plan.ErrNeedsShell):
		return value.Value{}, kind.SpecErrorf("%v", err).Fix(`Start a shell, as in sh -c "ps ax | grep nginx".`)
	case err != nil:
		return value.Value{}, kind.SpecErrorf("%v", err).
			Fix("Give a command on one line, without a single quote. Double quotes hold words together.")
	}
	return value.Plain(literal.Text), nil
}

func checksIn(all *kind.Wishes) (checks plan.Checks) {
	checks.TCP = int(core.ParseNumber(all.Value(waitField(keyTCP)).Value.Reveal()))
	checks.Exec = all.Value(core.ExecCheck).Value
	if http := all.Value(core.HTTPCheck).Value; !http.IsAbsent() {
		port := leadingPort.FindString(cmp.Or(http.Reveal(), http.String()))
		checks.HTTP = whole(port)
		checks.Path = http.WithoutPrefix(port)
	}
	return checks
}

// valuesOf is the reverse of checksIn.
func valuesOf(checks plan.Checks) map[core.Key]value.Value {
	values := map[core.Key]value.Value{}
	if checks.TCP != 0 {
		values[keyTCP] = value.Plain(strconv.Itoa(checks.TCP))
	}
	if !checks.Path.IsAbsent() {
		values[keyHTTP] = checks.Path.WithPrefix(strconv.Itoa(checks.HTTP))
	}
	if !checks.Exec.IsAbsent() {
		values[keyExec] = checks.Exec
	}
	return values
}

// maskChecks finds the secrets within the checks, as in any other text of the VM.
func maskChecks(t *target) {
	t.want.Checks.EachText(func(field core.Field, value *value.Value) { *value = t.Masker.Mask(field, *value) })
}

// validateChecks holds those of a plan file to what a spec can say.
func validateChecks(checks plan.Checks) error {
	values := valuesOf(checks)
	for _, field := range checkFields {
		// A secret is checked when it is supplied.
		value, has := values[core.Key(field.Name)]
		if has && !value.IsSealed() && !field.Type.(kind.Scalar).Keeps(value.Reveal()) {
			return errors.New("its health check is not one that a spec can give")
		}
	}
	if checks.HTTP != 0 && !checks.Path.IsSealed() && !plan.IsHTTPPath(checks.Path.Reveal()) {
		return errors.New("its health check has no path")
	}
	return nil
}

// addFirstCheck has a running guest checked before its change too. An undo is what a sick guest needs, so it has none.
func addFirstCheck(d draft) {
	checks := d.want.Checks
	if checks == (plan.Checks{}) ||
		!slices.ContainsFunc(d.Steps, func(step plan.Step) bool { return step.Guest != nil }) {
		return
	}
	getsLease := len(d.newNICs()) > 0 || len(plan.LeasesOf(d.vm)) > 0 ||
		d.isNew && len(d.vm.Devices(model.SectionNIC)) > 0
	if checks.Connects() && !getsLease {
		d.Block(d.Origin, msgNoAddressForCheck.With())
	}
	if checks.Exec.IsSecret() {
		d.Note(msgServerKeepsCommand.With())
	}
	if !checks.Exec.IsAbsent() && !d.Site.Version.AtLeast(execSince) {
		d.Block(d.Want.Value(waitField(keyExec)).Origin, msgExecTooNew.With(execSince, d.Site.Version))
	}
	if !checks.Exec.IsAbsent() && d.isContainer() {
		d.Block(d.Want.Value(waitField(keyExec)).Origin, msgContainerRunsNoCommand.With())
	}
	if d.vm.State == model.Running && d.Plan.Undoes == "" && !d.Steps[0].Op.Recovers() {
		d.Steps = slices.Insert(d.Steps, 0, plan.Step{
			Op:      plan.OpCheckGuest,
			Sets:    []plan.Edit{},
			Guest:   &plan.GuestWait{Checks: checks},
			When:    plan.OnSuccess,
			Await:   plan.AwaitGuest,
			Timeout: value.Duration(d.want.WaitTimeout.Or(d.timeout())),
		})
	}
}

var (
	msgNoAddressForCheck = core.DefineFinding(core.CodeInvalidValue, "vm.no-address-for-check",
		"a tcp or http check connects only to an address that the server has leased to the VM, and it has none.",
		"Use ready or exec.")
	msgServerKeepsCommand = core.DefineFinding(core.CodeSideEffect, "vm.server-keeps-command",
		"the exec check holds a secret. The server keeps the last command in the VM's template, in clear.",
		"To avoid that, run a script in the guest that has the secret.")
	msgExecTooNew = core.DefineFinding(core.CodeServerTooOld, "vm.exec-too-new",
		"an exec check needs OpenNebula %s; this server runs %s.", "Use tcp or http.")
)
