package onetest

import (
	"fmt"
	"regexp"
	"strconv"
)

// joinFederation gives users the rights on a slave that a fresh installation gives them only in its first zone.
func (f *Fixture) joinFederation() {
	config, err := f.Read("one.system.config")
	if err != nil {
		f.t.Fatal(err)
	}
	// A simulated zone has no master to wait for.
	master := config.SelectElement("FEDERATION[MODE='SLAVE']/MASTER_ONED")
	if master == nil {
		return
	}
	name, err := f.Text("ZONE[ID=0]/NAME", "one.zonepool.info")
	if err != nil {
		f.t.Fatal(err)
	}
	f.Master = name + "=" + master.InnerText()
	const defaultVDC, allClusters = 0, -10
	zone, _ := strconv.Atoi(config.SelectElement("FEDERATION/ZONE_ID").InnerText())
	_, _ = f.Call("one.vdc.addcluster", defaultVDC, zone, allClusters) // refused if it is so already
	f.AwaitOwnCopy("one.vdc.addcluster")
}

var (
	federatedCall = regexp.MustCompile(`^one\.(user|group|acl|vdc)\.`)
	staysInZone   = regexp.MustCompile(`\.(info|quota)$`)
)

// AwaitOwnCopy waits, after a call that a slave has passed on to its master, until the slave has the result too.
func (f *Fixture) AwaitOwnCopy(method string) {
	if f.Master == "" || !federatedCall.MatchString(method) || staysInZone.MatchString(method) {
		return
	}
	// The master sends its changes in order, so a later one that has arrived stands for all.
	const usersGroup, merge = 1, 1
	key := "MARK_" + regexp.MustCompile(`\W`).ReplaceAllString(f.Prefix, "")
	mark := NewPrefix()
	if _, err := f.Call("one.group.update", usersGroup, fmt.Sprintf("%s=%q", key, mark), merge); err != nil {
		f.t.Fatal(err)
	}
	f.Await(fmt.Sprintf("TEMPLATE/*[.=%q]", mark), mark, "one.group.info", usersGroup)
}
