package vm_test

import (
	"fmt"
	"testing"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/planner"
)

// The releases are those in which oned's updateconf gained each key.
func TestHardwareKeysNeedTheReleaseThatTakesThem(t *testing.T) {
	for _, test := range []struct {
		section     core.Section
		key         core.Key
		value       string
		last, first core.Version
	}{
		{core.SectionCPUModel, "features", "vmx", core.Version{6, 10, 2}, core.Version{6, 10, 3}},
		{core.SectionOS, "firmware_format", "raw", core.Version{7, 0, 0}, core.Version{7, 0, 1}},
		{core.SectionFeatures, "gic", "3", core.Version{7, 2, 0}, core.Version{7, 4, 0}},
	} {
		request := requestFor(t, fmt.Sprintf("%s = { %s = %q }", test.section, test.key, test.value))
		for release, tooOld := range map[core.Version]bool{test.last: true, test.first: false} {
			cloud := cloudWith(vmIn(model.Poweroff))
			cloud.Site.Version = release
			draft, _ := planner.Plan(request, cloud)
			plan := draft.Plan
			said := hasFinding(plan, core.CodeServerTooOld)
			if said != tooOld || plan.Blocked() != tooOld {
				t.Errorf("%s.%s on %s: %+v", test.section, test.key, release, plan.Findings)
			}
		}
	}
}
