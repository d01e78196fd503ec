package vm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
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
		Doc:     "`{ port = 8080, path = \"/health\" }`",
		Parse:   parseHTTP,
		MapKeys: []string{"port", "path"},
		Quoted:  true,
	}
	commandType = kind.Scalar{Doc: "a command", Parse: parseCommand, Quoted: true}
	httpForm    = regexp.MustCompile(`^(\d*) ?(/[!-"$-~]{0,1000})?$`)
)

func parsePort(literal kind.Literal) (core.Value, *kind.Fault) {
	port, err := strconv.ParseUint(literal.Text, 10, 16)
	if err != nil || port == 0 {
		return core.Value{}, kind.CannotBe(literal).Fix("Give a port from 1 to %d.", math.MaxUint16)
	}
	return core.Plain(strconv.FormatUint(port, 10)), nil
}

// parseHTTP gives the port and the path as one text, as in 8080/health.
func parseHTTP(literal kind.Literal) (core.Value, *kind.Fault) {
	match := httpForm.FindStringSubmatch(literal.Text)
	if match == nil || literal.Form != kind.FormText && literal.Form != kind.FormNumber {
		return core.Value{}, kind.CannotBe(literal).
			Fix(`Give a port, and a path that starts with / and has no blank, as in { port = 8080, path = "/health" }.`)
	}
	port, fault := parsePort(kind.Literal{Text: cmp.Or(match[1], "80")})
	return core.Plain(port.Reveal() + cmp.Or(match[2], "/")), fault
}

// parseCommand refuses what would break the quoting in the host's driver.
func parseCommand(literal kind.Literal) (core.Value, *kind.Fault) {
	isSound := !strings.ContainsAny(literal.Text, "'\n") && core.Unstorable(literal.Text).IsZero()
	if literal.Form != kind.FormText || literal.Text == "" || !isSound {
		return core.Value{}, kind.CannotBe(literal).Fix("Give a command on one line, without a single quote.")
	}
	return core.Plain(literal.Text), nil
}

func checksIn(all *kind.Wishes) (checks core.Checks) {
	text := func(key core.Key) string { return all.Value(waitField(key)).Value.Reveal() }
	checks.TCP = int(core.ParseNumber(text(keyTCP)))
	checks.Exec = text(keyExec)
	if port, path, isGiven := strings.Cut(text(keyHTTP), "/"); isGiven {
		checks.HTTP = int(core.ParseNumber(port))
		checks.Path = "/" + path
	}
	return checks
}

// textsOf is the reverse of checksIn.
func textsOf(checks core.Checks) core.Record {
	texts := core.Record{}
	if checks.TCP != 0 {
		texts[keyTCP] = strconv.Itoa(checks.TCP)
	}
	if checks.HTTP != 0 || checks.Path != "" {
		texts[keyHTTP] = fmt.Sprint(checks.HTTP, checks.Path)
	}
	if checks.Exec != "" {
		texts[keyExec] = checks.Exec
	}
	return texts
}

// validateChecks holds those of a plan file to what a spec can say.
func validateChecks(checks core.Checks) error {
	texts := textsOf(checks)
	for _, field := range checkFields {
		if text, has := texts[core.Key(field.Name)]; has && !field.Type.(kind.Scalar).Keeps(text) {
			return errors.New("its health check is not one that a spec can give")
		}
	}
	if checks.HTTP != 0 && !strings.HasPrefix(checks.Path, "/") {
		return errors.New("its health check has no path")
	}
	return nil
}

// addFirstCheck has a running guest checked before its change too. An undo is what a sick guest needs, so it has none.
func (w waiter) addFirstCheck() {
	checks := w.want.Checks
	if checks == (core.Checks{}) ||
		!slices.ContainsFunc(w.Steps, func(step core.Step) bool { return step.Guest != nil }) {
		return
	}
	getsLease := len(w.newNICs()) > 0 || len(core.LeasesOf(w.vm)) > 0 ||
		w.isNew && len(w.vm.Devices(model.SectionNIC)) > 0
	if checks.Connects() && !getsLease {
		w.Block(w.Origin, msgNoAddressForCheck.With())
	}
	if checks.Exec != "" && !w.Site.Version.AtLeast(execSince) {
		w.Block(w.Want.Value(waitField(keyExec)).Origin, msgExecTooNew.With(execSince, w.Site.Version))
	}
	if w.vm.State == core.Running && w.Plan.Undoes == "" && !w.Steps[0].Op.Recovers() {
		w.Steps = slices.Insert(w.Steps, 0, core.Step{
			Op:      core.OpCheckGuest,
			Sets:    []core.Edit{},
			Guest:   &core.GuestWait{Checks: checks},
			When:    core.OnSuccess,
			Await:   core.AwaitGuest,
			Timeout: core.Duration(w.want.WaitTimeout.Or(w.timeout())),
		})
	}
}

var (
	msgNoAddressForCheck = core.DefineProblem(core.CodeInvalidValue, "vm.no-address-for-check",
		"a tcp or http check connects only to an address that the server has leased to the VM, and it has none.",
		"Use ready or exec.")
	msgExecTooNew = core.DefineProblem(core.CodeServerTooOld, "vm.exec-too-new",
		"an exec check needs OpenNebula %s; this server runs %s.", "Use tcp or http.")
)
