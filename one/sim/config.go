package sim

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"
)

func randomText() string { return rand.Text() }

func stockConfig() template {
	config := template{}
	config.setVector("FEDERATION", vector{"MODE": "STANDALONE", "ZONE_ID": "0", "SERVER_ID": "-1"})
	config.set("ONE_KEY", randomText())
	config.set("MAC_PREFIX", "02:00")
	config.set("CONTEXT_ALLOW_ETH_UPDATES", "NO")
	config.set("VM_ENCRYPTED_ATTR", "CONTEXT/PASSWORD")
	config.set("MAX_HOST", "1")
	config.set("DEFAULT_UMASK", "177")
	config.setVector("DB", vector{"BACKEND": "sqlite"})
	for _, path := range []string{
		"CONTEXT/FILES", "RAW/DATA", "USER_PRIORITY", "USER_INPUTS/MEMORY", "CPU_COST", "MEMORY_COST", "DISK_COST",
		"NIC/MAC", "NIC_ALIAS/MAC",
	} {
		config.add("VM_RESTRICTED_ATTR", attribute{text: path})
	}
	for _, key := range limitKeys {
		config.add("VM_RESTRICTED_ATTR", attribute{text: "NIC/" + key})
	}
	for _, driver := range []vector{
		{"NAME": "kvm", "ARGUMENTS": "-t 15 -r 0 kvm -p"},
		{"NAME": "qemu", "ARGUMENTS": "-t 15 -r 0 kvm"},
		{"NAME": "dummy"},
	} {
		driver["LIVE_RESIZE"] = "yes"
		driver["KEEP_SNAPSHOTS"] = "yes"
		config.add("VM_MAD", attribute{vector: driver})
	}
	config.add("VM_MAD", attribute{vector: vector{"NAME": "lxc"}})
	for _, name := range []string{"core", "public", "ssh", "x509", "server_cipher"} {
		config.add("AUTH_MAD_CONF", attribute{vector: vector{"NAME": name, "DRIVER_MANAGED_GROUPS": "NO"}})
	}
	config.add("AUTH_MAD_CONF", attribute{
		vector: vector{
			"NAME":                       "ldap",
			"DRIVER_MANAGED_GROUPS":      "YES",
			"DRIVER_MANAGED_GROUP_ADMIN": "YES",
			"PASSWORD_REQUIRED":          "NO",
		},
	})
	for _, driver := range []vector{
		{"NAME": "dummy"},
		{"NAME": "fs"},
		{"NAME": "lvm"},
		{"NAME": "ceph", "REQUIRED_ATTRS": "DISK_TYPE,BRIDGE_LIST"},
		{"NAME": "dev", "REQUIRED_ATTRS": "DISK_TYPE", "PERSISTENT_ONLY": "YES"},
		{"NAME": "iscsi_libvirt", "REQUIRED_ATTRS": "DISK_TYPE,ISCSI_HOST", "PERSISTENT_ONLY": "YES"},
		{"NAME": "restic", "REQUIRED_ATTRS": "RESTIC_PASSWORD", "PERSISTENT_ONLY": "YES"},
		{"NAME": "rsync", "REQUIRED_ATTRS": "RSYNC_HOST,RSYNC_USER", "PERSISTENT_ONLY": "YES"},
	} {
		config.add("DS_MAD_CONF", attribute{vector: driver})
	}
	for name := range strings.FieldsSeq("dummy shared qcow2 ssh local ceph dev iscsi_libvirt fs_lvm fs_lvm_ssh") {
		config.add("TM_MAD_CONF", attribute{vector: vector{"NAME": name}})
	}
	return config
}

func (s *Server) systemConfig(*call) (any, error) {
	var d document
	d.template("OPENNEBULA_CONFIGURATION", s.config)
	return d.String(), nil
}

// simConfig merges a template into oned.conf. MAX_HOST is the scheduler's limit for each host and round,
// and SCHED_ROUND the least number of seconds between two rounds.
func (s *Server) simConfig(c *call) (any, error) {
	if err := c.mustBeAdmin("ADMIN", "ZONE", 0); err != nil {
		return nil, err
	}
	sent, err := s.parse(c.text(0))
	s.config = s.config.merged(sent)
	return 0, err
}

func (s *Server) configList(name string) []string {
	var texts []string
	for _, a := range s.config[name] {
		texts = append(texts, a.text)
	}
	return texts
}

// recode passes the values at the encrypted paths of a VM's template through code.
func (s *Server) recode(t template, code func(string) string) {
	for _, path := range s.configList("VM_ENCRYPTED_ATTR") {
		name, key, _ := strings.Cut(path, "/")
		for i, a := range t[name] {
			if a.vector[key] != "" {
				a.vector[key] = code(a.vector[key])
			} else if a.text != "" && key == "" {
				t[name][i].text = code(a.text)
			}
		}
	}
}

// encrypt leaves ciphertext as it is, so that echoing it is safe.
func (s *Server) encrypt(text string) string {
	if _, isCiphertext := s.plaintext[text]; isCiphertext {
		return text
	}
	digest := sha256.Sum256([]byte(s.config.text("ONE_KEY") + text))
	ciphertext := base64.StdEncoding.EncodeToString(digest[:16])
	s.plaintext[ciphertext] = text
	return ciphertext
}

func (s *Server) decrypted(t template) template {
	t = t.clone()
	s.recode(t, func(text string) string {
		if plain, ok := s.plaintext[text]; ok {
			return plain
		}
		return text
	})
	return t
}

// restrictedIn names an attribute of sent whose restricted part differs from that of stored.
// A section that is sent must repeat its restricted keys, even for a merge.
func (s *Server) restrictedIn(c *call, sent, stored template) string {
	for _, path := range s.configList("VM_RESTRICTED_ATTR") {
		name, key, _ := strings.Cut(path, "/")
		values := func(t template) (texts []string) {
			for _, a := range t[name] {
				if text := a.text + a.vector[key]; text != "" {
					texts = append(texts, text)
				}
			}
			return texts
		}
		if !c.caller.isAdmin() && len(sent[name]) > 0 && !slices.Equal(values(sent), values(stored)) {
			return name
		}
	}
	return ""
}
