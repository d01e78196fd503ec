package sim

var methods = map[string]method{
	"one.system.version": {"", func(s *Server, _ *call) (any, error) { return s.release, nil }},
	"one.system.config":  {"", (*Server).systemConfig},
	"one.zonepool.info":  {"", (*Server).zonePool},

	"one.acl.addrule": {"sss|s", (*Server).aclAddRule},
	"one.acl.info":    {"", (*Server).aclInfo},

	"one.user.allocate": {"sss|a", (*Server).userAllocate},
	"one.user.info":     {"i|b", (*Server).userInfo},
	"one.user.update":   {"is|i", onUser(manage, (*Server).userUpdate)},
	"one.user.passwd":   {"is", onUser(manage, (*Server).userPasswd)},
	"one.user.enable":   {"ib", onUser(administer, (*Server).userEnable)},
	"one.user.chgrp":    {"ii", onUser(administer, (*Server).userChgrp)},
	"one.user.addgroup": {"ii", onUser(administer, (*Server).userAddGroup)},
	"one.user.delgroup": {"ii", onUser(administer, (*Server).userDelGroup)},
	"one.user.quota":    {"is", onUser(administer, (*Server).userQuota)},
	"one.user.delete":   {"i", onUser(administer, (*Server).userDelete)},
	"one.user.login":    {"ssi|i", (*Server).userLogin},
	"one.userpool.info": {"", (*Server).userPool},

	"one.group.allocate": {"s", (*Server).groupAllocate},
	"one.group.info":     {"i|b", (*Server).groupInfo},
	"one.group.update":   {"is|i", onGroup((*Server).groupUpdate)},
	"one.group.addadmin": {"ii", onGroup((*Server).groupAddAdmin)},
	"one.group.deladmin": {"ii", onGroup((*Server).groupDelAdmin)},
	"one.group.quota":    {"is", onGroup((*Server).groupQuota)},
	"one.group.delete":   {"i", onGroup((*Server).groupDelete)},
	"one.grouppool.info": {"", (*Server).groupPool},

	"one.userquota.info":    {"", func(s *Server, _ *call) (any, error) { return s.defaultsXML("USER"), nil }},
	"one.groupquota.info":   {"", func(s *Server, _ *call) (any, error) { return s.defaultsXML("GROUP"), nil }},
	"one.userquota.update":  {"s", func(s *Server, c *call) (any, error) { return s.updateDefaults(c, "USER") }},
	"one.groupquota.update": {"s", func(s *Server, c *call) (any, error) { return s.updateDefaults(c, "GROUP") }},

	"one.host.allocate": {"sssi", (*Server).hostAllocate},
	"one.host.info":     {"i|b", (*Server).hostInfo},
	"one.host.update":   {"is|i", onHost((*Server).hostUpdate)},
	"one.host.status":   {"ii", onHost((*Server).hostStatus)},
	"one.host.delete":   {"i", onHost((*Server).hostDelete)},
	"one.hostpool.info": {"", (*Server).hostPool},

	"one.cluster.allocate":     {"s", (*Server).clusterAllocate},
	"one.cluster.info":         {"i|b", (*Server).clusterInfo},
	"one.cluster.update":       {"is|i", onCluster((*Server).clusterUpdate)},
	"one.cluster.addhost":      {"ii", onCluster((*Server).clusterAddHost)},
	"one.cluster.delhost":      {"ii", (*Server).clusterDelHost},
	"one.cluster.adddatastore": {"ii", onCluster(setDatastore(true))},
	"one.cluster.deldatastore": {"ii", onCluster(setDatastore(false))},
	"one.cluster.addvnet":      {"ii", onCluster(setNetwork(true))},
	"one.cluster.delvnet":      {"ii", onCluster(setNetwork(false))},
	"one.cluster.delete":       {"i", onCluster((*Server).clusterDelete)},
	"one.clusterpool.info":     {"", (*Server).clusterPool},

	"one.datastore.allocate": {"s|i", (*Server).datastoreAllocate},
	"one.datastore.info":     {"i|b", datastoreKind.info},
	"one.datastore.update":   {"is|i", datastoreKind.update},
	"one.datastore.delete":   {"i", datastoreKind.delete},
	"one.datastorepool.info": {"", datastoreKind.pool},

	"one.vn.allocate": {"s|i", (*Server).networkAllocate},
	"one.vn.info":     {"i|b", networkKind.info},
	"one.vn.update":   {"is|i", networkKind.update},
	"one.vn.chmod":    {"iiiiiiiiii", networkKind.chmod},
	"one.vn.chown":    {"iii", networkKind.chown},
	"one.vn.rename":   {"is", networkKind.rename},
	"one.vn.delete":   {"i", networkKind.delete},
	"one.vnpool.info": {"iii", networkKind.pool},

	"one.image.allocate": {"si|b", (*Server).imageAllocate},
	"one.image.info":     {"i|b", imageKind.info},
	"one.image.update":   {"is|i", imageKind.update},
	"one.image.chmod":    {"iiiiiiiiii", imageKind.chmod},
	"one.image.delete":   {"i|b", imageKind.delete},
	"one.image.enable":   {"ib", (*Server).imageEnable},
	"one.image.lock":     {"ii|b", imageKind.lock},
	"one.image.unlock":   {"i", imageKind.lock},
	"one.imagepool.info": {"iii", imageKind.pool},

	"one.template.allocate":    {"s", (*Server).templateAllocate},
	"one.template.info":        {"i|bb", (*Server).templateInfo},
	"one.template.update":      {"is|i", templateKind.update},
	"one.template.chmod":       {"iiiiiiiiii", templateKind.chmod},
	"one.template.chown":       {"iii", templateKind.chown},
	"one.template.delete":      {"i|b", templateKind.delete},
	"one.template.instantiate": {"is|bsb", (*Server).templateInstantiate},
	"one.template.lock":        {"ii|b", templateKind.lock},
	"one.template.unlock":      {"i", templateKind.lock},
	"one.templatepool.info":    {"iii", templateKind.pool},

	"one.vmgroup.allocate": {"s", (*Server).vmGroupAllocate},
	"one.vmgroup.chmod":    {"iiiiiiiiii", vmGroupKind.chmod},
	"one.vmgroup.delete":   {"i", vmGroupKind.delete},
	"one.vmgrouppool.info": {"iii", vmGroupKind.pool},

	"one.vm.allocate":   {"s|b", (*Server).vmAllocate},
	"one.vm.info":       {"i|b", (*Server).vmInfo},
	"one.vm.action":     {"si", (*Server).vmAction},
	"one.vm.deploy":     {"ii|bis", onVM(administer, (*Server).vmDeploy)},
	"one.vm.migrate":    {"iib|bii", onVM(administer, (*Server).vmMigrate)},
	"one.vm.recover":    {"ii", onVM(administer, (*Server).vmRecover)},
	"one.vm.update":     {"is|i", onVM(manage, (*Server).vmUpdate)},
	"one.vm.updateconf": {"is|i", onVM(manage, (*Server).vmUpdateConf)},
	"one.vm.resize":     {"is|b", onVM(manage, (*Server).vmResize)},
	"one.vm.diskresize": {"iis", (*Server).vmDiskResize},
	"one.vm.rename":     {"is", onVM(manage, (*Server).vmRename)},
	"one.vm.chown":      {"iii", onVM(manage, (*Server).vmChown)},
	"one.vm.chmod":      {"iiiiiiiiii", onVM(manage, (*Server).vmChmod)},
	"one.vm.lock":       {"ii|b", (*Server).vmLock},
	"one.vm.unlock":     {"i", (*Server).vmUnlock},

	"one.vm.attachnic":          {"is", onVM(manage, (*Server).vmAttachNIC)},
	"one.vm.detachnic":          {"ii", onVM(manage, (*Server).vmDetachNIC)},
	"one.vm.updatenic":          {"iis|i", onVM(manage, (*Server).vmUpdateNIC)},
	"one.vm.attachsg":           {"iii", onVM(manage, setSecurityGroup(true))},
	"one.vm.detachsg":           {"iii", onVM(manage, setSecurityGroup(false))},
	"one.vm.attach":             {"is", onVM(manage, (*Server).vmAttach)},
	"one.vm.detach":             {"ii", onVM(manage, (*Server).vmDetach)},
	"one.vm.snapshotcreate":     {"is", withResult((*Server).vmSnapshotCreate)},
	"one.vm.snapshotrevert":     {"ii", withResult((*Server).vmSnapshotRevert)},
	"one.vm.snapshotdelete":     {"ii", withResult((*Server).vmSnapshotDelete)},
	"one.vm.disksnapshotcreate": {"iis", withResult((*Server).vmDiskSnapshotCreate)},
	"one.vm.disksnapshotrevert": {"iii", onVM(manage, (*Server).vmDiskSnapshotRevert)},
	"one.vm.disksnapshotdelete": {"iii", onVM(manage, (*Server).vmDiskSnapshotDelete)},
	"one.vm.backup":             {"iib", onVM(administer, (*Server).vmBackup)},
	"one.vm.schedadd":           {"is", withResult((*Server).vmSchedAdd)},
	"one.vm.scheddelete":        {"ii", withResult((*Server).vmSchedDelete)},
	"one.vm.vmgroupadd":         {"iis", onVM(manage, (*Server).vmJoinGroup)},
	"one.vm.vmgroupdel":         {"i", onVM(manage, (*Server).vmLeaveGroup)},

	"one.vmpool.info":         {"iiii|s", func(s *Server, c *call) (any, error) { return s.vmPool(c, shortForm) }},
	"one.vmpool.infoextended": {"iiii|s", func(s *Server, c *call) (any, error) { return s.vmPool(c, extendedForm) }},
	"one.vmpool.infoset":      {"sb", (*Server).vmSet},

	"one.secgroup.allocate":   {"s", (*Server).securityGroupAllocate},
	"one.secgroup.info":       {"i|b", securityGroupKind.info},
	"one.secgroup.update":     {"is|i", onSecurityGroup((*Server).securityGroupUpdate)},
	"one.secgroup.commit":     {"ib", onSecurityGroup((*Server).securityGroupCommit)},
	"one.secgroup.chmod":      {"iiiiiiiiii", securityGroupKind.chmod},
	"one.secgroup.chown":      {"iii", securityGroupKind.chown},
	"one.secgroup.rename":     {"is", securityGroupKind.rename},
	"one.secgroup.delete":     {"i", onSecurityGroup((*Server).securityGroupDelete)},
	"one.secgrouppool.info":   {"iii", securityGroupKind.pool},
	"one.vrouterpool.info":    {"iii", none("VROUTER")},
	"one.vntemplatepool.info": {"iii", none("VNTEMPLATE")},
	"one.backupjobpool.info":  {"iii", none("BACKUPJOB")},
	"one.marketapppool.info":  {"iii", none("MARKETPLACEAPP")},
	"one.documentpool.info":   {"iiii", none("DOCUMENT")},
	"one.marketpool.info":     {"", none("MARKETPLACE")},

	"sim.driver": {"ssn|i", (*Server).simDriver},
	"sim.config": {"s", (*Server).simConfig},
	"sim.state":  {"is", onVM(administer, (*Server).simState)},
}

// none lists a kind of which no object can be made here.
func none(kind string) func(*Server, *call) (any, error) {
	return func(*Server, *call) (any, error) { return render(kind+"_POOL", func(*document) {}), nil }
}

// edit is a write to an object that exists and that the caller may change.
type edit[T any] func(*Server, *call, T) error

// onObject makes a handler that finds the object of the first parameter and returns its id.
func onObject[T any](find func(*Server, *call) (T, error), write edit[T]) func(*Server, *call) (any, error) {
	return func(s *Server, c *call) (any, error) {
		object, err := find(s, c)
		if err != nil {
			return nil, err
		}
		return c.int(0), write(s, c, object)
	}
}
