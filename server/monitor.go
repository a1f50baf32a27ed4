package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
)

// livenessService is the name under which health is SERVING even without a leader.
const livenessService = "liveness"

// monitor reports on a node: its health over gRPC and HTTP, and its metrics.
type monitor struct {
	node   *node
	health *health.Server
	calls  *prometheus.CounterVec
	times  *prometheus.HistogramVec
}

func newMonitor(n *node) *monitor {
	m := &monitor{
		node:   n,
		health: health.NewServer(),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "concord_calls_total", Help: "Calls that have ended."},
			[]string{"method", "code"}),
		times: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "concord_call_seconds", Help: "How long unary calls took.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
		}, []string{"method"}),
	}
	m.health.SetServingStatus(livenessService, grpc_health_v1.HealthCheckResponse_SERVING)
	m.health.SetServingStatus("", grpc_health_v1.HealthCheckResponse_NOT_SERVING)
	return m
}

func (m *monitor) register(server *grpc.Server) {
	grpc_health_v1.RegisterHealthServer(server, m.health)
}

// hasLeader reflects the quorum: a leader without one steps down within a second, and its followers forget it.
func (m *monitor) hasLeader() bool { return m.node.coordinator.Replica().View().Leader.ID != "" }

// run keeps the health current and serves the metrics, until ctx ends.
func (m *monitor) run(ctx context.Context) error {
	failed := make(chan error, 1)
	if m.node.config.Metrics != "" {
		server := m.newHTTPServer()
		defer server.Close()
		go func() { failed <- server.ListenAndServe() }()
	}
	defer m.health.Shutdown()
	for {
		view, serving := m.node.coordinator.Replica().View(), grpc_health_v1.HealthCheckResponse_NOT_SERVING
		if view.Leader.ID != "" {
			serving = grpc_health_v1.HealthCheckResponse_SERVING
			m.node.config.Logger.Info("the cluster has a leader", "leader", view.Leader.Address)
		}
		m.health.SetServingStatus("", serving)
		select {
		case <-view.Lasts.Done():
		case err := <-failed:
			return errors.Join(errors.New("cannot serve the metrics"), err)
		case <-ctx.Done():
			return nil
		}
	}
}

func (m *monitor) newHTTPServer() *http.Server {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.calls, m.times, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if !m.hasLeader() {
			http.Error(w, "the cluster has no leader", http.StatusServiceUnavailable)
		}
	})
	return &http.Server{Addr: m.node.config.Metrics, Handler: routes, ReadHeaderTimeout: 10 * time.Second}
}

func (m *monitor) countUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	start := time.Now()
	response, err := handler(ctx, request)
	m.times.WithLabelValues(info.FullMethod).Observe(time.Since(start).Seconds())
	m.calls.WithLabelValues(info.FullMethod, status.Code(err).String()).Inc()
	return response, err
}

func (m *monitor) countStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	err := handler(server, stream)
	m.calls.WithLabelValues(info.FullMethod, status.Code(err).String()).Inc()
	return err
}

// Describe implements prometheus.Collector. Only the leader has most of the metrics, so none is promised.
func (*monitor) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m *monitor) Collect(to chan<- prometheus.Metric) {
	var metrics []prometheus.Metric
	add := func(name, help string, value float64, labels prometheus.Labels) {
		kind := prometheus.GaugeValue
		if strings.HasSuffix(name, "_total") {
			kind = prometheus.CounterValue
		}
		metrics = append(metrics, prometheus.MustNewConstMetric(prometheus.NewDesc("concord_"+name, help, nil, labels), kind, value))
	}
	one := map[bool]float64{true: 1}
	leader, _ := m.node.coordinator.Leader()
	add("has_leader", "Whether this coordinator knows a leader.", one[m.hasLeader()], nil)
	add("is_leader", "Whether this coordinator leads.", one[leader != nil], nil)
	add("members", "Coordinators in the cluster.", float64(len(m.node.coordinator.Replica().Members())), nil)
	if leader != nil {
		leader.Peek(func(v coordinator.View) { measureLeader(v, add) })
	}
	for _, metric := range metrics {
		to <- metric
	}
}

func measureLeader(v coordinator.View, add func(name, help string, value float64, labels prometheus.Labels)) {
	var running, datasetBytes, slots, leases float64
	for record := range v.Records() {
		datasetBytes += float64(record.GetDataset().GetSize())
		if state.Running(record) {
			running++
		}
	}
	s := v.Scheduler()
	workers := s.Workers()
	for _, w := range workers {
		slots += float64(w.GetSlots())
		leases += float64(w.GetRunning())
	}
	add("epoch", "How many leaders the cluster has had.", float64(v.Epoch()), nil)
	add("jobs_running", "Jobs that have not ended.", running, nil)
	add("dataset_bytes", "The size of all datasets.", datasetBytes, nil)
	add("workers", "Connected workers.", float64(len(workers)), nil)
	add("slots", "Slots of the connected workers.", slots, nil)
	add("tasks_running", "Tasks on the connected workers.", leases, nil)
	add("tasks_queued", "Tasks that wait for a worker.", float64(s.Queued()), nil)
	add("straggler_copies_total", "Second copies of slow tasks, under this leader.", float64(s.Copies), nil)
	for end, count := range map[string]int64{"finished": s.Finished, "failed": s.Failed, "lost": s.Lost} {
		add("tasks_total", "Attempts at tasks under this leader, by how they ended.", float64(count), prometheus.Labels{"end": end})
	}
	for slot, spent := range map[string]time.Duration{"coordinator": s.SerialTime, "worker": s.WorkerTime} {
		add("task_seconds_total", "The processor time of the tasks under this leader, by who could run them.", spent.Seconds(), prometheus.Labels{"slot": slot})
	}
}
