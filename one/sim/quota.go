package sim

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	followsDefault = -1
	unlimited      = -2
)

// quotaFamilies is in the order in which a write is applied.
var quotaFamilies = []string{"DATASTORE", "NETWORK", "IMAGE", "VM"}

type amounts map[string]float32

// quotaEntry is known by its ID or, in the VM family, by its CLUSTER_IDS.
type quotaEntry struct {
	id           string
	limits, used amounts
}

// quotas holds the entries of each family.
type quotas map[string][]*quotaEntry

func (q quotas) find(family, id string) *quotaEntry {
	for _, entry := range q[family] {
		if entry.id == id {
			return entry
		}
	}
	return nil
}

func (q quotas) ensure(family, id string) *quotaEntry {
	entry := q.find(family, id)
	if entry == nil {
		entry = &quotaEntry{id, amounts{}, amounts{}}
		q[family] = append(q[family], entry)
	}
	return entry
}

// prune drops entries that limit nothing and count nothing. Limits that are unset are not stored.
func (q quotas) prune(family string) {
	q[family] = slices.DeleteFunc(q[family], func(entry *quotaEntry) bool {
		maps.DeleteFunc(entry.used, func(_ string, used float32) bool { return used == 0 })
		return len(entry.limits)+len(entry.used) == 0
	})
}

// account is the quotas of a user or group or, with no kind, the defaults.
type account struct {
	kind string
	id   int
	quotas
}

func (s *Server) accountOf(kind string, owner *identity) account {
	if s.owners[owner] == nil {
		s.owners[owner] = quotas{}
	}
	return account{kind, owner.id, s.owners[owner]}
}

func (a account) unset(family, id string) float32 {
	if a.kind == "" || family == "VM" && id != "" {
		return unlimited
	}
	return followsDefault
}

func (s *Server) defaults(kind string) account {
	if strings.EqualFold(kind, "user") {
		return account{quotas: s.userDefaults}
	}
	return account{quotas: s.groupDefaults}
}

func (s *Server) metrics(family string) []string {
	if family != "VM" {
		return map[string][]string{"DATASTORE": {"IMAGES", "SIZE"}, "NETWORK": {"LEASES"}, "IMAGE": {"RVMS"}}[family]
	}
	counted := append([]string{"VMS", "CPU", "MEMORY"}, s.configList("QUOTA_VM_ATTRIBUTE")...)
	if s.seven {
		counted = append(counted, "PCI_DEV", "PCI_NIC")
	}
	metrics := []string{"SYSTEM_DISK_SIZE"}
	for _, metric := range counted {
		metrics = append(metrics, metric, "RUNNING_"+metric)
	}
	return metrics
}

func formatAmount(amount float32) string {
	if float64(amount) == math.Trunc(float64(amount)) {
		return strconv.FormatFloat(float64(amount), 'f', 0, 64)
	}
	return fmt.Sprintf("%.2f", amount)
}

func (s *Server) writeQuotas(d *document, a account) {
	for _, family := range quotaFamilies {
		d.element(family+"_QUOTA", func() {
			for _, entry := range a.quotas[family] {
				d.vector(family, s.entryVector(a, family, entry))
			}
		})
	}
}

func (s *Server) entryVector(a account, family string, entry *quotaEntry) vector {
	v := vector{}
	used := s.usage(a, family, entry)
	if family != "VM" {
		v["ID"] = entry.id
	} else if entry.id != "" {
		v["CLUSTER_IDS"] = entry.id
	}
	for _, metric := range s.metrics(family) {
		limit, isSet := entry.limits[metric]
		if !isSet {
			limit = a.unset(family, entry.id)
		}
		v[metric] = formatAmount(limit)
		v[metric+"_USED"] = formatAmount(used[metric])
	}
	return v
}

func (s *Server) writeSiblingQuotas(d *document, a account) {
	d.element("QUOTAS", func() {
		d.fields("ID", a.id)
		s.writeQuotas(d, a)
	})
}

func (s *Server) defaultsXML(kind string) string {
	return render("DEFAULT_"+kind+"_QUOTAS", func(d *document) { s.writeQuotas(d, s.defaults(kind)) })
}
