package sim

import (
	"math"
	"time"
)

// The monitoring reaches so far back, with a record for each period.
const (
	monitoringKept   = 4 * time.Hour
	monitoringPeriod = 2 * time.Minute
)

// monitoringData writes made-up records, which stay the same from one call to the next. An object that is not at
// work has none. Each gets the shares of its CPU and of its memory that are in use.
func monitoringData(id int, isAtWork bool, write func(d *document, cpu, memory float64)) string {
	now := time.Now().Truncate(monitoringPeriod)
	return render("MONITORING_DATA", func(d *document) {
		for at := now.Add(-monitoringKept); isAtWork && !at.After(now); at = at.Add(monitoringPeriod) {
			phase := float64(at.Unix())/time.Hour.Seconds() + float64(id)
			cpu := 0.35 + 0.2*math.Sin(2*phase) + 0.08*math.Sin(17*phase) + 0.05*math.Sin(41*phase)
			memory := 0.6 + 0.12*math.Sin(phase) + 0.02*math.Sin(11*phase)
			d.element("MONITORING", func() {
				d.fields("ID", id, "TIMESTAMP", at.Unix())
				write(d, cpu, memory)
			})
		}
	})
}

func (s *Server) vmMonitoring(c *call) (any, error) {
	v, err := s.findVM(c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	return monitoringData(v.id, v.state == running, func(d *document, cpu, memory float64) {
		d.fields("CPU", int(100*cpu*v.cpu()), "MEMORY", int(1024*memory*v.memory()))
	}), nil
}

func (s *Server) hostMonitoring(c *call) (any, error) {
	h, err := s.findHost(c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	allottedCPU, allottedMemory := s.load(h)
	return monitoringData(h.id, h.measured, func(d *document, cpu, memory float64) {
		d.element("CAPACITY", func() {
			d.fields("USED_CPU", int(cpu*float64(allottedCPU)), "USED_MEMORY", int(memory*float64(allottedMemory)))
		})
	}), nil
}
