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

func (s *Server) hostRename(c *call, h *host) error { return rename(&s.hosts, h, c.text(1)) }

func (s *Server) clusterRename(c *call, cl *cluster) error { return rename(&s.clusters, cl, c.text(1)) }

func (s *Server) vdcRename(c *call, v *vdc) error { return rename(&s.vdcs, v, c.text(1)) }
