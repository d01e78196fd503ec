package web

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/value"
)

// Metrics gives the handler of /metrics. It has counts and ages, and no name or value of any object.
// With the observer's credentials it counts all problems, and without them those of runs and tasks.
func (s *Server) Metrics(observer func() (value.Value, error)) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s, observer})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("oneplan_"+name, help, labels, nil)
}

var (
	runsMetric        = describe("runs", "The runs in the history, by their status.", "status")
	queueMetric       = describe("queue_runs", "The runs in the queue: served by a server, unserved, or held.", "state")
	problemsMetric    = describe("problems", "What needs attention, by the code that onetui problems shows.", "code")
	driftMetric       = describe("drift_places", "The places at which the cloud differs from the watched specs.")
	observationMetric = describe("last_observation_age_seconds",
		"The time since the cloud was last observed. It is infinite if it never was.")
)

type collector struct {
	*Server
	observer func() (value.Value, error)
}

// Describe implements prometheus.Collector.
func (collector) Describe(all chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{runsMetric, queueMetric, problemsMetric, driftMetric, observationMetric} {
		all <- metric
	}
}

// Collect implements prometheus.Collector.
func (c collector) Collect(all chan<- prometheus.Metric) {
	const patience = 8 * time.Second
	ctx, stop := context.WithTimeout(c.ctx, patience)
	defer stop()
	put := func(metric *prometheus.Desc, figure float64, labels ...string) {
		all <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, figure, labels...)
	}
	figures, err := c.App.Figures(ctx, c.Cloud)
	if err != nil {
		c.Log.Warn("the metrics cannot be read", "error", err.Error())
		all <- prometheus.NewInvalidMetric(runsMetric, errors.New("the history cannot be read"))
		return
	}
	for _, status := range history.RunStatuses {
		put(runsMetric, float64(figures.Runs[status]), string(status))
	}
	put(queueMetric, float64(figures.Served), "served")
	put(queueMetric, float64(figures.Unserved), "unserved")
	put(queueMetric, float64(figures.Held), "held")
	put(driftMetric, float64(figures.Drift))
	if figures.Observed.IsZero() {
		put(observationMetric, math.Inf(1))
	} else {
		put(observationMetric, time.Since(figures.Observed).Seconds())
	}
	for code, count := range c.problems(ctx, figures) {
		put(problemsMetric, float64(count), string(code))
	}
}

// problems shares its reading with the dashboard's list, so a frequent scrape leaves a large cloud in peace.
func (c collector) problems(ctx context.Context, figures app.Figures) map[core.ProblemCode]int {
	counts := map[core.ProblemCode]int{core.ProblemRun: figures.RunProblems, core.ProblemTask: figures.FailingTasks}
	credentials, err := c.observer()
	if err != nil || credentials.IsAbsent() {
		return counts
	}
	key := slotKey{credentials, core.NoID, browse.Problems}
	latest, coming := c.rows.get(key, func(page func([]*browse.Row)) (app.Census, error) {
		cloud, _, err := c.connect(c.ctx, credentials, core.NoID)
		if err != nil {
			return nil, err
		}
		return browse.Problems.Read(c.ctx, app.Session{App: c.App, Cloud: cloud}, page)
	})
	if coming != nil {
		select {
		case <-coming.done:
			latest = coming
		case <-ctx.Done():
		}
	}
	for _, row := range cmp.Or(latest, &listing{}).rows {
		if code := row.Problem.Code; code != core.ProblemRun && code != core.ProblemTask {
			counts[code]++
		}
	}
	return counts
}
