package sim

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// knownAttributes go to a new VM's TEMPLATE; all others, typos too, to its USER_TEMPLATE.
var knownAttributes = strings.Fields(`CPU VCPU MEMORY VCPU_MAX MEMORY_MAX MEMORY_SLOTS MEMORY_RESIZE_MODE TOPOLOGY
	OS FEATURES CPU_MODEL GRAPHICS VIDEO INPUT RAW CONTEXT DISK NIC NIC_ALIAS PCI VMGROUP TEMPLATE_ID
	NUMA_NODE VROUTER_ID CPU_COST MEMORY_COST DISK_COST EMULATOR`)

// templateInstantiate lets each extra attribute replace the template's whole attribute of that name.
func (s *Server) templateInstantiate(c *call) (any, error) {
	base, err := templateKind.find(s, c, c.int(0), use)
	extra, badExtra := s.parse(c.text(3))
	if c.text(3) != "" {
		err = cmp.Or(err, s.mustCreate(c, "TEMPLATE", aclTemplate))
	}
	err = cmp.Or(err, badExtra)
	if err != nil {
		return nil, err
	}
	if base.lock != nil && base.lock.level == 1 {
		return nil, refuse(codeAuthorization, "User [%d] : TEMPLATE is locked. [%d].", c.caller.id, base.id)
	}
	if name := s.restrictedIn(c, extra, base.template); name != "" {
		return nil, errors.New("User Template includes a restricted attribute " + name)
	}
	merged := base.template.merged(extra)
	merged.set("TEMPLATE_ID", strconv.Itoa(base.id))
	merged.set("NAME", cmp.Or(c.text(1), fmt.Sprintf("%s-%d", base.name, s.vms.next)))
	return s.createVM(c, merged, c.bool(2))
}

func (s *Server) vmAllocate(c *call) (any, error) {
	sent, err := s.parse(c.text(0))
	if err != nil {
		return nil, err
	}
	if name := s.restrictedIn(c, sent, template{}); name != "" {
		return nil, refuse(codeAuthorization, "User [%d] : VM Template includes a restricted attribute %s.",
			c.caller.id, name)
	}
	return s.createVM(c, sent, c.bool(1))
}

func (s *Server) createVM(c *call, sent template, onHold bool) (any, error) {
	if err := s.mustCreate(c, "VM", aclVM); err != nil {
		return nil, err
	}
	sent = s.decrypted(sent)
	v := &vm{
		identity:       identity{s.vms.next, cmp.Or(sent.text("NAME"), fmt.Sprintf("one-%d", s.vms.next))},
		ownership:      ownedBy(c.caller),
		template:       template{},
		userTemplate:   sent,
		created:        time.Now().Unix(),
		chargedRunning: true,
		diskSnapshots:  map[int]*diskSnapshots{},
		schedules:      map[int]vector{},
		backups:        set{},
		backupConfig:   vector{},
	}
	maps.Copy(v.backupConfig, sent.vector("BACKUP_CONFIG"))
	delete(sent, "BACKUP_CONFIG")
	delete(sent, "NAME")
	for _, name := range knownAttributes {
		if all, ok := sent[name]; ok {
			v.template[name] = all
			delete(sent, name)
		}
	}
	if err := cmp.Or(s.joinGroup(v), s.equip(v)); err != nil {
		v.releaseLeases()
		return nil, s.allocateError("virtual machine", err)
	}
	if err := s.acquire(v.ownership, -1, s.charges(v)...); err != nil {
		v.releaseLeases()
		return nil, c.overQuota(err)
	}
	s.vms.add(v.name, v)
	if onHold {
		s.enter(v, hold)
	} else {
		s.enter(v, pending)
	}
	return v.id, nil
}

func (v *vm) releaseLeases() {
	for _, held := range v.leases {
		delete(held.addresses.leased, held.offset)
		delete(held.network.failed, v.id)
	}
	v.leases = nil
}

func (v *vm) releaseLease(nic string) {
	at := slices.IndexFunc(v.leases, func(held lease) bool { return held.nic == nic })
	held := v.leases[at]
	delete(held.addresses.leased, held.offset)
	if held.network.forgotten == nil {
		held.network.forgotten = set{}
	}
	held.network.forgotten[v.id] = true
	v.leases = slices.Delete(v.leases, at, at+1)
}

// equip checks a new VM's template and adds what the server generates.
func (s *Server) equip(v *vm) error {
	if memory, err := strconv.Atoi(v.template.text("MEMORY")); err != nil || memory <= 0 {
		return errors.New("MEMORY attribute must be a positive integer value.")
	}
	if v.cpu() <= 0 {
		return errors.New("CPU attribute must be a positive float or integer value.")
	}
	v.template.set("VMID", strconv.Itoa(v.id))
	if v.template.vector("OS") == nil {
		v.template.setVector("OS", vector{})
	}
	if os := v.template.vector("OS"); os["UUID"] == "" {
		os["UUID"] = strings.ToLower(rand.Text())
	}
	s.normaliseFeatures(v.template.vector("FEATURES"))
	if err := cmp.Or(checkName(v.name), s.attachDisks(v), s.attachNICs(v), finishHardware(v.template)); err != nil {
		return err
	}
	if context := v.template.vector("CONTEXT"); context != nil {
		context["DISK_ID"] = strconv.Itoa(len(v.template.vectors("DISK")))
		context["TARGET"] = "hda"
		if s.seven && strings.Contains(v.template.vector("OS")["MACHINE"], "q35") {
			context["TARGET"] = "sda"
		}
		if err := s.generateContext(v, context); err != nil {
			return err
		}
	}
	s.deriveRequirements(v)
	s.recode(v.template, s.encrypt)
	s.recode(v.userTemplate, s.encrypt)
	return nil
}

// deriveRequirements writes what the VM's own values ask of a host, and lays out its NUMA nodes as they are stored.
func (s *Server) deriveRequirements(v *vm) {
	requirements := []string{"!(PIN_POLICY = PINNED)"}
	for feature := range strings.FieldsFuncSeq(v.template.vector("CPU_MODEL")["FEATURES"], func(r rune) bool {
		return r == ','
	}) {
		requirements = append(requirements, `(KVM_CPU_FEATURES = "*`+feature+`*")`)
	}
	v.template.set("AUTOMATIC_REQUIREMENTS", strings.Join(requirements, " & "))
	for _, node := range v.template.vectors("NUMA_NODE") {
		node["MEMORY"] = whole(node.number("MEMORY") * 1024)
	}
}
