package web_test

import (
	"fmt"
	"testing"
)

func TestANewPlanKeepsWhatColleaguesHaveAddedAndRemoved(t *testing.T) {
	const (
		revoked = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINt4t+JYJl4vJQUWmSARCAcSVe+YiSox4x/fRxOD+hud revoked"
		mine    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILoo5Rqrqlm6zHOksbrBNxzd51AIre2usR1Lk3Qn0q7H mine"
		theirs  = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIyDeck8L8tYhmiF2/nxqOMZUZr6/Qc9Ce2bN9CAmIKP theirs"
	)
	d := newDashboard(t)
	set := func(key, labels string) {
		d.Must("one.vm.updateconf", 0, fmt.Sprintf("CONTEXT=[SSH_PUBLIC_KEY=%q]", key), 1)
		d.Must("one.vm.update", 0, fmt.Sprintf("LABELS=%q", labels), 1)
	}
	set(revoked, "old,dropped")
	plan := d.as(ann).Upload("a.hcl", fmt.Sprintf(`vm "xdb" {
		ssh_keys = { add = [%q] }
		labels   = { add = ["mine"], remove = ["old"] }
	}`, mine))
	set(theirs, "old,theirs")

	d.as(ann).Post(plan.Path + "/renew").Apply().Ends("succeeded")
	d.holds(0, "TEMPLATE/CONTEXT/SSH_PUBLIC_KEY", theirs+"\n"+mine)
	d.holds(0, "USER_TEMPLATE/LABELS", "theirs,mine")
}
