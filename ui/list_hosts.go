package ui

import (
	"context"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
)

func settingsActions(what string) func(*model, *list) []binding {
	return func(m *model, l *list) []binding {
		return []binding{
			bind("e", "edit", "stage "+what, l.onTargets(m.openSettings)),
			bind("t", "tags", "stage tags", l.onTargets(m.opensKeys(core.SectionTags))),
		}
	}
}

func hostList() *list {
	return &list{
		name: "Hosts", example: "cluster:default status:error", read: readHosts,
		actions: settingsActions("cluster, status and reservations"),
		table: table{sortBy: 1, moreTerms: []string{"tag"}, columns: []column{
			{heading: "ID", expendable: 2}, {heading: "NAME"}, {heading: "CLUSTER", field: fieldOf(core.KeyCluster)}, {heading: "STATUS", field: fieldOf(core.KeyStatus)},
			{heading: "VMS", expendable: 1}, {heading: "CPU"}, {heading: "MEMORY"}, {heading: "DRIVER", expendable: 3},
		}},
	}
}

func clusterList() *list {
	return &list{
		name: "Clusters", example: "name:default", read: readClusters,
		actions: settingsActions("reservations"),
		table: table{sortBy: 1, moreTerms: []string{"tag"}, columns: []column{
			{heading: "ID", expendable: 1}, {heading: "NAME"}, {heading: "HOSTS"}, {heading: "VMS"}, {heading: "CPU"}, {heading: "MEMORY"},
			{heading: "DATASTORES", expendable: 2}, {heading: "NETWORKS", expendable: 3},
		}},
	}
}

func countCell(n int) cell { return numberCell(strconv.Itoa(n), float64(n)) }

func loadCell(unit core.Unit, c core.Capacity) cell {
	if c.Max <= 0 {
		return textCell("-", preview.Faint)
	}
	return barCell(brief(unit, c.Used)+"/"+brief(unit, c.Max), c.Used/c.Max)
}

func readHosts(ctx context.Context, o Options, page func([]*row)) error {
	cloud, err := o.Engine.Browse(ctx, o.Cloud, core.KindHost, core.KindCluster)
	if err != nil {
		return err
	}
	var rows []*row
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

func readClusters(ctx context.Context, o Options, page func([]*row)) error {
	cloud, err := o.Engine.Browse(ctx, o.Cloud, core.KindHost, core.KindCluster, core.KindDatastore, core.KindNetwork)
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
	var rows []*row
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
