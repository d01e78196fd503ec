package cli

import (
	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/plan"
)

// consentFlags say what a guest may be put through, where there is no spec to say that.
type consentFlags struct{ stopping, starting bool }

var consentFlagNames = map[core.Code]string{core.CodeNeedsStop: "allow-stopping", core.CodeNeedsStart: "allow-starting"}

func (f *consentFlags) addTo(cmd *cobra.Command, stoppingHelp, startingHelp string) {
	cmd.Flags().BoolVar(&f.stopping, consentFlagNames[core.CodeNeedsStop], false, stoppingHelp)
	cmd.Flags().BoolVar(&f.starting, consentFlagNames[core.CodeNeedsStart], false, startingHelp)
}

// given lists the blockers that the flags lift.
func (f *consentFlags) given() (codes []core.Code) {
	if f.stopping {
		codes = append(codes, core.CodeNeedsStop)
	}
	if f.starting {
		codes = append(codes, core.CodeNeedsStart)
	}
	return codes
}

// nameConsentFlags puts the remedies in the terms of the command. Such a plan is blocked, so it is never stored.
func nameConsentFlags(plan *plan.Plan) {
	for i, finding := range plan.Findings {
		if flag, isConsent := consentFlagNames[finding.Code]; isConsent {
			plan.Findings[i].Remedy = core.Verbatim("Pass --" + flag + ".")
		}
	}
}
