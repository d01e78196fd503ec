package browse

import (
	"cmp"
	"strings"
)

var capitals = map[string]string{
	"id":   "ID",
	"ip":   "IP",
	"os":   "OS",
	"cpu":  "CPU",
	"vcpu": "vCPU",
	"vm":   "VM",
	"vms":  "VMs",
	"nic":  "NIC",
	"ssh":  "SSH",
	"acl":  "ACL",
	"vdc":  "VDC",
}

// Title gives a name as a heading: "CPU model" for cpu_model.
func Title(name string) string {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(name), "_", " "))
	for i, word := range words {
		if i == 0 {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		words[i] = cmp.Or(capitals[word], words[i])
	}
	return strings.Join(words, " ")
}
