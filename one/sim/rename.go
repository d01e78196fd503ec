package sim

// rename is the call for objects whose names are unique in the zone.
func rename[T interface{ self() *identity }](among *table[T], object T, name string) error {
	if object.self().name == name {
		return nil
	}
	if err := among.checkNewName(name); err != nil {
		return asActionRefusal(err)
	}
	object.self().name = name
	return nil
}

// hostRename also changes the last record of each VM that is on the host.
func (s *Server) hostRename(c *call, h *host) error {
	if err := rename(&s.hosts, h, c.text(1)); err != nil {
		return err
	}
	for id := range h.vms {
		history := s.vms.items[id].history
		if last := &history[len(history)-1]; last.host.id == h.id {
			last.host = h.identity
		}
	}
	return nil
}

func (s *Server) clusterRename(c *call, cl *cluster) error { return rename(&s.clusters, cl, c.text(1)) }

func (s *Server) vdcRename(c *call, v *vdc) error { return rename(&s.vdcs, v, c.text(1)) }
