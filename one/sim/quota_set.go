package sim

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

func (s *Server) userQuota(c *call, u *user) error {
	return s.setQuotas(s.accountOf("user", u.self()), c.text(1))
}
func (s *Server) groupQuota(c *call, g *group) error {
	return s.setQuotas(s.accountOf("group", g.self()), c.text(1))
}

func (s *Server) updateDefaults(c *call, kind string) (any, error) {
	if c.caller.gid != 0 {
		return nil, refuse(codeAuthorization,
			"User [%d] : The default quotas can only be updated by users in the oneadmin group", c.caller.id)
	}
	err := s.setQuotas(s.defaults(kind), c.text(0))
	return s.defaultsXML(kind), err
}

// setQuotas stops at the first bad entry. Only 7.x takes back what came before, and not for defaults.
func (s *Server) setQuotas(a account, source string) error {
	if a.kind != "" && a.id == 0 {
		return refuse(codeAction, "Cannot set quotas for oneadmin %s", a.kind)
	}
	sent, err := s.parse(source)
	if err != nil {
		return asActionRefusal(err)
	}
	before := quotas{}
	for family, entries := range a.quotas {
		for _, entry := range entries {
			before[family] = append(before[family], new(*entry))
		}
	}
	for _, family := range quotaFamilies {
		for _, entry := range sent.vectors(family) {
			if err := s.setEntry(a, family, entry); err != nil {
				if s.seven && a.kind != "" {
					clear(a.quotas)
					maps.Copy(a.quotas, before)
				}
				return asActionRefusal(err)
			}
		}
	}
	return nil
}

// setEntry resets every limit that is left out or is not a plain number.
func (s *Server) setEntry(a account, family string, sent vector) error {
	badFormat := fmt.Errorf("Negative limits or bad format in quota %s = %v", family, sent)
	id := sent["ID"]
	var err error
	if family == "VM" {
		id, err = s.clusterEntryID(a, sent["CLUSTER_IDS"])
	} else if _, notInt := strconv.Atoi(id); notInt != nil {
		err = badFormat
	}
	if err != nil {
		return err
	}
	limits := amounts{}
	unset := a.unset(family, id)
	for _, metric := range s.metrics(family) {
		parsed, err := strconv.ParseFloat(sent[metric], 32)
		switch limit := float32(parsed); {
		case err != nil, limit == unset, limit == followsDefault && a.kind != "":
		case limit < 0 && limit != unlimited:
			return badFormat
		default:
			limits[metric] = limit
		}
	}
	a.ensure(family, id).limits = limits
	a.prune(family)
	return nil
}

func idSet(list string) set {
	ids := set{}
	for item := range strings.SplitSeq(list, ",") {
		if id, err := strconv.Atoi(strings.TrimSpace(item)); err == nil {
			ids[id] = true
		}
	}
	return ids
}

// clusterEntryID gives "", the global entry, on 6.10 and for a list that holds no number.
func (s *Server) clusterEntryID(a account, list string) (string, error) {
	ids := idSet(list).sorted()
	if !s.seven || len(ids) == 0 {
		return "", nil
	}
	if a.kind == "" {
		return "", errors.New("CLUSTER_IDS attribute is not allowed for default VM quota")
	}
	entryID := idSet(list).String()
	if a.find("VM", entryID) != nil {
		return entryID, nil
	}
	for _, id := range ids {
		if _, exists := s.clusters.items[id]; !exists {
			return "", fmt.Errorf("Cluster %d does not exist", id)
		}
		if a.clusterEntry(id) != nil {
			return "", fmt.Errorf("Quota for cluster id %d already exists", id)
		}
	}
	return entryID, nil
}
