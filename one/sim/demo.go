package sim

import (
	"fmt"
	"strconv"
	"time"
)

type demoVM struct {
	name, owner string
	cpu         float64
	memory      int
	host        int
	state       vmState
	extra       string
}

const hotResize = "VCPU_MAX=8\nMEMORY_MAX=8192\nHOT_RESIZE=[CPU_HOT_ADD_ENABLED=YES,MEMORY_HOT_ADD_ENABLED=YES]\n"

var demoVMs = []demoVM{
	{"web-1", "ops", 1, 2048, 0, running, `TEAM="platform"`},
	{"web-2", "ops", 1, 2048, 1, running, hotResize + `TEAM="platform"`},
	{"db-1", "ops", 2, 4096, 0, running, `TEAM="platform"`},
	{"build", "ops", 2, 2048, 1, running, ""},
	{"staging", "ops", 1, 1024, 1, poweroff, ""},
	{"archive", "ops", 0.5, 512, 0, undeployed, ""},
	{"lab-1", "alice", 0.5, 1024, 2, running, ""},
	{"lab-2", "alice", 0.5, 1024, 2, running, ""},
	{"lab-3", "alice", 0.5, 1024, 2, running, ""},
	{"lab-4", "alice", 0.5, 1024, 2, suspended, ""},
	{"lab-5", "alice", 0.5, 1024, 2, stopped, ""},
	{"notebook", "bob", 1, 2048, 2, hold, ""},
	{"legacy", "bob", 0.5, 512, 2, "BOOT_FAILURE", `ERROR="DEPLOY: the boot disk is missing"`},
	{"gpu-job", "bob", 2, 512, 2, pending, `SCHED_REQUIREMENTS="GPU = YES"`},
	{"mail", "ops", 1, 1024, 1, "UNKNOWN", ""},
}

const demoTemplate = `NAME=%q
CPU=%v
VCPU=2
MEMORY=%d
OS=[ARCH=x86_64,MACHINE=q35,BOOT=disk0]
GRAPHICS=[TYPE=VNC,LISTEN="0.0.0.0"]
DISK=[IMAGE_ID=0]
NIC=[NETWORK_ID=0]
CONTEXT=[NETWORK=YES,REPORT_READY=YES,SET_HOSTNAME="$NAME",ROLE=web,PASSWORD=change-me,
SSH_PUBLIC_KEY="ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINt4t+JYJl4vJQUWmSARCAcSVe+YiSox4x/fRxOD+hud a@example.org"]
%s`

const demoBlank = `NAME=debian-12
CPU=0.5
VCPU=1
MEMORY=1024
DISK=[IMAGE_ID=0]
NIC=[NETWORK=lan,NETWORK_UNAME=oneadmin]
CONTEXT=[NETWORK=YES,TOKEN=YES,REPORT_READY=YES,SET_HOSTNAME="$NAME",SSH_PUBLIC_KEY="$USER[SSH_PUBLIC_KEY]"]`

const demoDatabase = `NAME=postgres
DESCRIPTION="Debian with PostgreSQL"
CPU=1
VCPU=2
MEMORY=2048
DISK=[IMAGE_ID=0]
USER_INPUTS=[DB_NAME="M|text|Name of the first database||app",DB_PASSWORD="M|password|Password of its owner",
VERSION="M|list|Version of PostgreSQL|16,17,18|17"]
CONTEXT=[NETWORK=YES,DB_NAME="$DB_NAME",DB_PASSWORD="$DB_PASSWORD",VERSION="$VERSION"]`

// populate turns a fresh installation into the demo's lived-in cloud.
func (s *Server) populate() (err error) {
	as := func(session, method string, params ...any) int {
		var result any
		if err == nil {
			result, err = s.Call(method, append([]any{session}, params...)...)
		}
		id, _ := result.(int)
		return id
	}
	admin := func(method string, params ...any) int { return as(AdminSession, method, params...) }

	admin("sim.config", `ONEGATE_ENDPOINT="http://192.0.2.1:5030"`)
	platform := admin("one.group.allocate", "platform")
	physics := admin("one.group.allocate", "physics")
	for _, group := range []int{platform, physics} {
		admin("one.acl.addrule", strconv.FormatInt(aclGroup+int64(group), 16), "125429400000000", "8")
	}
	admin("one.user.allocate", "ops", "ops", "", []any{platform})
	alice := admin("one.user.allocate", "alice", "alice", "", []any{physics})
	admin("one.user.allocate", "bob", "bob", "", []any{physics})
	admin("one.user.allocate", "auditor", "auditor", "", []any{0})
	admin("one.userquota.update", "VM=[RUNNING_VMS=10]")
	admin("one.user.quota", alice, "VM=[VMS=6,MEMORY=6144]")
	admin("one.group.quota", physics, "VM=[CPU=8,RUNNING_MEMORY=8192]")
	admin("one.vn.allocate", "NAME=lan\nVN_MAD=dummy\nDNS=\"192.0.2.1\"\nAR=[TYPE=IP4,IP=\"192.0.2.10\",SIZE=200]", -1)
	admin("one.vn.allocate", "NAME=dmz\nVN_MAD=dummy\nAR=[TYPE=IP4,IP=\"198.51.100.2\",SIZE=12]", -1)
	admin("one.image.chmod", admin("one.image.allocate", "NAME=debian-12\nSIZE=10240", 1), 1, 1, 0, 0, 0, 0, 1, 0, 0)
	admin("one.template.chmod", admin("one.template.allocate", demoBlank), 1, 1, 0, 0, 0, 0, 1, 0, 0)
	admin("one.template.chmod", admin("one.template.allocate", demoDatabase), 1, 1, 0, 0, 0, 0, 1, 0, 0)
	admin("one.vmgroup.allocate", "NAME=web\nROLE=[NAME=front,POLICY=ANTI_AFFINED]")
	admin("one.secgroup.allocate", "NAME=web\nRULE=[PROTOCOL=TCP,RULE_TYPE=INBOUND,RANGE=\"80,443\"]")
	for _, name := range []string{"kvm1", "kvm2", "kvm3"} {
		admin("one.host.allocate", name, "kvm", "kvm", -1)
	}
	admin("one.host.allocate", "kvm4", "down", "kvm", -1)
	for _, spec := range demoVMs {
		as(spec.owner+":"+spec.owner, "one.vm.allocate",
			fmt.Sprintf(demoTemplate, spec.name, spec.cpu, spec.memory, spec.extra), true)
	}
	if err == nil {
		s.settleDemo()
	}
	return err
}

// settleDemo puts hosts and VMs in their states at once, so that the demo need not wait for them.
func (s *Server) settleDemo() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hosts.items {
		s.monitor(h)
	}
	for id, spec := range demoVMs {
		if spec.state != hold && spec.state != pending {
			s.occupy(s.vms.items[id], s.hosts.items[spec.host])
			s.vms.items[id].userTemplate.set("READY", "YES")
		}
		s.enter(s.vms.items[id], spec.state)
	}
	for _, action := range []string{"deploy", "shutdown", "save", "restore", "boot"} {
		s.scripts[scriptKey{action, -1}] = script{takes: time.Second}
	}
}
