package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// backupJob keeps its settings and its schedules. It never runs.
type backupJob struct {
	resource
	priority  int
	schedules map[int]vector
}

const aclBackupJob = 1 << 56

var backupJobKind = resourceKind[*backupJob]{
	element: "BACKUPJOB",
	aclBit:  aclBackupJob,
	table: func(s *Server) *table[*backupJob] {
		return tableOf(s, func(t *table[*backupJob]) { t.noun = "backup job" })
	},
}

func init() {
	k := backupJobKind
	maps.Copy(methods, map[string]method{
		"one.backupjob.allocate":    {"s", (*Server).backupJobAllocate},
		"one.backupjob.info":        {"i|b", (*Server).backupJobInfo},
		"one.backupjob.update":      {"is|i", k.on((*Server).backupJobUpdate)},
		"one.backupjob.chmod":       {"iiiiiiiiii", k.on(k.chmod)},
		"one.backupjob.chown":       {"iii", k.on(k.chown)},
		"one.backupjob.rename":      {"is", k.on(k.rename)},
		"one.backupjob.delete":      {"i", k.on((*Server).backupJobDelete)},
		"one.backupjob.lock":        {"ii|b", k.lock},
		"one.backupjob.unlock":      {"i", k.lock},
		"one.backupjob.priority":    {"ii", k.on((*Server).backupJobPriority)},
		"one.backupjob.schedadd":    {"is", k.on((*Server).backupJobSchedAdd)},
		"one.backupjob.scheddelete": {"ii", k.on((*Server).backupJobSchedDelete)},
		"one.backupjobpool.info":    {"iii", k.pool},
	})
}

func (j *backupJob) writeDetails(d *document) { d.fields("PRIORITY", j.priority) }

func (s *Server) backupJobAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	if err := cmp.Or(err, backupJobKind.checkFree(s, r.name, r.uid), s.checkInNoOtherJob(-1, r.template)); err != nil {
		return nil, err
	}
	job := backupJobKind.table(s).add(r.name, &backupJob{resource: r, priority: 50, schedules: map[int]vector{}})
	s.settleBackupJob(job, r.template)
	return job.id, nil
}

// backupJobInfo has the schedules, which a pool lacks.
func (s *Server) backupJobInfo(c *call) (any, error) {
	job, err := backupJobKind.find(s, c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	shown := *job
	shown.template = maps.Clone(job.template)
	for _, id := range slices.Sorted(maps.Keys(job.schedules)) {
		shown.template.add("SCHED_ACTION", attribute{vector: job.schedules[id]})
	}
	var d document
	backupJobKind.write(s, &d, &shown)
	return d.String(), nil
}

func (s *Server) backupJobUpdate(c *call, job *backupJob) error {
	updated, err := s.updated(job.template, c)
	if err := cmp.Or(err, s.checkInNoOtherJob(job.id, updated)); err != nil {
		return err
	}
	for name, kept := range job.template {
		// The server reads what is sent twice, and so loses the empty section that would remove a key.
		if c.int(2) == 1 && updated[name] == nil {
			updated[name] = kept
		}
	}
	s.settleBackupJob(job, updated)
	return nil
}

func (s *Server) vmsOfJob(t template) (vms []*vm) {
	for text := range strings.SplitSeq(t.text("BACKUP_VMS"), ",") {
		if id, err := strconv.Atoi(text); err == nil && s.vms.items[id] != nil {
			vms = append(vms, s.vms.items[id])
		}
	}
	return vms
}

func (s *Server) checkInNoOtherJob(id int, t template) error {
	for _, v := range s.vmsOfJob(t) {
		if other := v.backupConfig["BACKUP_JOB_ID"]; other != "" && other != strconv.Itoa(id) {
			return fmt.Errorf("VM %d is in the backup job %s already", v.id, other)
		}
	}
	return nil
}

// settleBackupJob stores a template with the defaults for what it lacks, and tells the VMs which job they are in.
func (s *Server) settleBackupJob(job *backupJob, t template) {
	for _, v := range s.vmsOfJob(job.template) {
		delete(v.backupConfig, "BACKUP_JOB_ID")
	}
	for key, usual := range (vector{
		"BACKUP_VMS": "", "KEEP_LAST": "0", "BACKUP_VOLATILE": "NO", "FS_FREEZE": "NONE", "MODE": "FULL",
		"EXECUTION": "SEQUENTIAL",
	}) {
		t[key] = []attribute{{text: strings.ToUpper(cmp.Or(t.text(key), usual))}}
	}
	if t.text("MODE") == "INCREMENT" {
		t["INCREMENT_MODE"] = []attribute{{text: cmp.Or(t.text("INCREMENT_MODE"), "CBT")}}
	}
	job.template = t
	for _, v := range s.vmsOfJob(t) {
		if v.backupConfig == nil {
			v.backupConfig = vector{}
		}
		v.backupConfig["BACKUP_JOB_ID"] = strconv.Itoa(job.id)
	}
}

func (s *Server) backupJobDelete(c *call, job *backupJob) error {
	s.settleBackupJob(job, template{})
	return backupJobKind.delete(s, c, job)
}

func (s *Server) backupJobPriority(c *call, job *backupJob) error {
	const highestOfUsers = 49
	if c.int(1) > highestOfUsers {
		if _, err := backupJobKind.find(s, c, job.id, administer); err != nil {
			return err
		}
	}
	job.priority = c.int(1)
	return nil
}

func (s *Server) backupJobSchedAdd(c *call, job *backupJob) error {
	sent, err := s.sentSection(c, "SCHED_ACTION")
	if err != nil {
		return err
	}
	action := vector{"REPEAT": "-1", "END_TYPE": "-1", "DONE": "-1"}
	maps.Copy(action, sent)
	action["ID"] = strconv.Itoa(s.nextSchedule)
	action["ACTION"] = "backup"
	job.schedules[s.nextSchedule] = action
	s.nextSchedule++
	return nil
}

func (*Server) backupJobSchedDelete(c *call, job *backupJob) error {
	if job.schedules[c.int(1)] == nil {
		return refuse(codeNoExists, "Error getting scheduled action [%d].", c.int(1))
	}
	delete(job.schedules, c.int(1))
	return nil
}
