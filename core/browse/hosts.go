package browse

import (
	"context"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
)

// Hosts lists the hosts, with what is allotted on them.
var Hosts = &View{
	Name: "Hosts", Example: "cluster:default status:error", Read: readHosts, Order: Order{Column: 1},
	Facets: []string{"cluster", "status"}, moreTerms: []string{"tag"},
	Columns: []Column{
		{Heading: "ID", Expendable: 3}, {Heading: "NAME"}, {Heading: "CLUSTER", Field: fieldOf(core.KeyCluster)}, {Heading: "STATUS", Field: fieldOf(core.KeyStatus)},
		{Heading: "VMS", Expendable: 2}, {Heading: "CPU", Expendable: 1}, {Heading: "MEMORY"}, {Heading: "DRIVER", Expendable: 4},
	},
}

// Clusters lists the clusters, with the sums of their hosts.
var Clusters = &View{
	Name: "Clusters", Example: "name:default", Read: readClusters, Order: Order{Column: 1}, moreTerms: []string{"tag"},
	Columns: []Column{
		{Heading: "ID", Expendable: 1}, {Heading: "NAME"}, {Heading: "HOSTS"}, {Heading: "VMS"}, {Heading: "CPU"}, {Heading: "MEMORY"},
		{Heading: "DATASTORES", Expendable: 2}, {Heading: "NETWORKS", Expendable: 3},
	},
}

func countCell(n int) Cell { return numberCell(strconv.Itoa(n), float64(n)) }

func loadCell(unit core.Unit, c core.Capacity) Cell {
	if c.Max <= 0 {
		return textCell("-", preview.Faint)
	}
	return barCell(brief(unit, c.Used)+"/"+brief(unit, c.Max), c.Used/c.Max)
}

func readHosts(ctx context.Context, e *engine.Engine, from engine.Cloud, page func([]*Row)) error {
	cloud, err := e.Browse(ctx, from, core.KindHost, core.KindCluster)
	if err != nil {
		return err
	}
	var rows []*Row
	for _, host := range cloud.Hosts.All() {
		status := textCell(string(host.Setting), map[core.HostStatus]preview.Tone{core.Enabled: preview.Good}[host.Setting])
		if host.Monitor.Phase != core.Settled {
			status = textCell(strings.ToLower(host.Monitor.State), map[core.Phase]preview.Tone{core.Broken: preview.Bad}[host.Monitor.Phase])
		}
		r := objectRow(cloud, core.KindHost, host, countCell(int(host.ID)), plainCell(host.Name), plainCell(host.Cluster.Name), status,
			countCell(len(host.VMs)), loadCell(core.UnitHundredths, host.CPU), loadCell(core.UnitKB, host.Memory), plainCell(host.VMDriver))
		r.addTags(host.Tags)
		rows = append(rows, r)
	}
	page(rows)
	return nil
}

func readClusters(ctx context.Context, e *engine.Engine, from engine.Cloud, page func([]*Row)) error {
	cloud, err := e.Browse(ctx, from, core.KindHost, core.KindCluster, core.KindDatastore, core.KindNetwork)
	if err != nil {
		return err
	}
	type load struct {
		hosts, vms  int
		cpu, memory core.Capacity
	}
	loads := map[core.ID]load{}
	for _, host := range cloud.Hosts.All() {
		l := loads[host.Cluster.ID]
		loads[host.Cluster.ID] = load{l.hosts + 1, l.vms + len(host.VMs), l.cpu.Plus(host.CPU), l.memory.Plus(host.Memory)}
	}
	var rows []*Row
	for _, cluster := range cloud.Clusters.All() {
		l := loads[cluster.ID]
		r := objectRow(cloud, core.KindCluster, cluster, countCell(int(cluster.ID)), plainCell(cluster.Name), countCell(l.hosts), countCell(l.vms),
			loadCell(core.UnitHundredths, l.cpu), loadCell(core.UnitKB, l.memory),
			countCell(len(cluster.Members[core.SectionDatastores])), countCell(len(cluster.Members[core.SectionNetworks])))
		r.addTags(cluster.Tags)
		rows = append(rows, r)
	}
	page(rows)
	return nil
}
