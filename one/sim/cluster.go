package sim

import "cmp"

type cluster struct {
	identity
	template template
}

func (s *Server) addCluster(name string) *cluster {
	return s.clusters.add(name, &cluster{template: reservations()})
}

func (s *Server) findCluster(c *call, id int, needs right) (*cluster, error) {
	found, err := s.clusters.get(id)
	return found, cmp.Or(err, c.mustBeAdmin(needs.String(), "CLUSTER", id))
}

func onCluster(write edit[*cluster]) func(*Server, *call) (any, error) {
	return onObject(func(s *Server, c *call) (*cluster, error) { return s.findCluster(c, c.int(0), administer) }, write)
}

func (s *Server) clusterAllocate(c *call) (any, error) {
	if err := c.mustBeAdmin("CREATE", "CLUSTER", -1); err != nil {
		return nil, err
	}
	if err := s.clusters.checkNewName(c.text(0)); err != nil {
		return nil, s.allocateError("cluster", err)
	}
	return s.addCluster(c.text(0)).id, nil
}

func (s *Server) contents(of *cluster) (hosts, datastores, networks set) {
	hosts = set{}
	datastores = set{}
	networks = set{}
	for id, h := range s.hosts.items {
		hosts.put(id, h.cluster == of.id)
	}
	for id, ds := range s.datastores.items {
		datastores.put(id, ds.clusters[of.id])
	}
	for id, n := range s.networks.items {
		networks.put(id, n.clusters[of.id])
	}
	return hosts, datastores, networks
}

func (s *Server) writeCluster(d *document, of *cluster) {
	hosts, datastores, networks := s.contents(of)
	d.fields("ID", of.id, "NAME", of.name)
	d.ids("HOSTS", hosts)
	d.ids("DATASTORES", datastores)
	d.ids("VNETS", networks)
	d.template("TEMPLATE", of.template)
}

func (s *Server) clusterInfo(c *call) (any, error) {
	found, err := s.findCluster(c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	return render("CLUSTER", func(d *document) { s.writeCluster(d, found) }), nil
}

func (s *Server) clusterPool(c *call) (any, error) {
	return adminPool(c, "CLUSTER", &s.clusters, s.writeCluster), nil
}

func (s *Server) clusterUpdate(c *call, of *cluster) (err error) {
	of.template, err = s.updated(of.template, c)
	return err
}

func (s *Server) clusterAddHost(c *call, to *cluster) error {
	h, err := s.findHost(c, c.int(1), administer)
	if err == nil {
		h.cluster = to.id
	}
	return err
}

// clusterDelHost moves the host to the default cluster, whichever cluster the call names.
func (s *Server) clusterDelHost(c *call) (any, error) {
	return c.int(0) * bit(s.seven), s.clusterAddHost(c, s.clusters.items[0])
}

func setDatastore(member bool) edit[*cluster] {
	return func(s *Server, c *call, of *cluster) error {
		ds, err := s.datastores.get(c.int(1))
		if err == nil {
			ds.clusters.put(of.id, member)
		}
		return err
	}
}

func setNetwork(member bool) edit[*cluster] {
	return func(s *Server, c *call, of *cluster) error {
		n, err := s.networks.get(c.int(1))
		if err == nil {
			n.clusters.put(of.id, member)
		}
		return err
	}
}

func (s *Server) clusterDelete(_ *call, of *cluster) error {
	if of.id < firstFreeID {
		return refuse(codeAction, "Cannot delete cluster. System Clusters (ID < 100) cannot be deleted.")
	}
	hosts, datastores, networks := s.contents(of)
	for i, held := range []set{hosts, datastores, networks} {
		if len(held) > 0 {
			return refuse(codeAction, "Cannot delete cluster. Cluster %d is not empty, it contains %d %s.",
				of.id, len(held), []string{"hosts", "datastores", "vnets"}[i])
		}
	}
	delete(s.clusters.items, of.id)
	s.forget(aclClusters, of.id)
	return nil
}
