package sim

import (
	"strconv"
	"sync"
)

// federation is what all zones of a cloud share.
type federation struct {
	mu     sync.Mutex
	users  table[*user]
	groups table[*group]
	zones  table[*identity]
	rules  table[*rule]
	vdcs   table[*vdc]
}

// AddZone gives a freshly installed further zone of the same cloud.
// It has the same users and groups, and all else of its own.
func (s *Server) AddZone(name string) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	zone := newZone(s.federation, Options{Release: s.release, Latency: s.latency}, name)
	for server, mode := range map[*Server]string{s: "MASTER", zone: "SLAVE"} {
		server.config.setVector("FEDERATION", vector{
			"MODE":      mode,
			"ZONE_ID":   strconv.Itoa(server.zone),
			"SERVER_ID": "-1",
		})
	}
	return zone
}

// zonePool gives endpoints that lead nowhere, as a real one often does.
func (s *Server) zonePool(*call) (any, error) {
	return render("ZONE_POOL", func(d *document) {
		for _, zone := range s.zones.newestFirst() {
			d.element("ZONE", func() {
				d.fields("ID", zone.id, "NAME", zone.name, "STATE", 0)
				d.vector("TEMPLATE", vector{"ENDPOINT": "http://zone.invalid:2633/RPC2"})
			})
		}
	}), nil
}
