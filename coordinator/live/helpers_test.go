package live_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/concord/concord/client"
	"github.com/concord/concord/client/embedded"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// testStream is a stream on an embedded node of its own.
type testStream struct {
	*testing.T
	*client.Client
	stream *concordv1.Stream
}

// inBubble runs a test on a clock that stands still while anything computes. With batches
// that wait until the last has had its effect, refits then land in the same places under any load.
func inBubble(t *testing.T, test func(*testing.T)) {
	t.Parallel()
	synctest.Test(t, test)
}

func start(t *testing.T) *client.Client {
	t.Helper()
	c := must(embedded.Start())(t)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func newStream(t *testing.T, options *concordv1.StreamOptions) testStream {
	t.Helper()
	return create(t, start(t), options)
}

func create(t *testing.T, c *client.Client, options *concordv1.StreamOptions) testStream {
	t.Helper()
	return testStream{t, c, must(c.CreateStream(t.Context(), client.StreamRequest{Name: "test", Options: options}))(t)}
}

func (s testStream) get() *concordv1.Stream {
	s.Helper()
	return must(s.Streams.GetStream(s.Context(), &concordv1.GetStreamRequest{Stream: "test"}))(s.T).GetStream()
}

type patientProducer struct{ *client.Producer }

func (s testStream) produce(options client.ProducerOptions) patientProducer {
	return patientProducer{s.Produce(s.Context(), "test", options)}
}

func (p patientProducer) Label(batch *client.Chunk) (client.Labelled, error) {
	defer synctest.Wait()
	return p.Producer.Label(batch)
}

// patientTable yields rows in pieces that Feed does not divide.
type patientTable struct {
	client.Table
	rows  [][]float32
	piece int
}

func (p *patientTable) Next() (*client.Chunk, error) {
	if synctest.Wait(); len(p.rows) == 0 {
		return nil, io.EOF
	}
	piece := p.rows[:min(len(p.rows), p.piece)]
	p.rows = p.rows[len(piece):]
	return chunkOf(piece), nil
}

// feed returns the cluster of each row.
func (s testStream) feed(rows [][]float32) (clusters []int32) {
	s.Helper()
	table := &patientTable{client.Rows(rows), rows, cmp.Or(int(s.stream.GetOptions().GetWindow())/8, len(rows))}
	check(s.T, s.Feed(s.Context(), s.stream, table, func(l client.Labelled) error {
		clusters = append(clusters, l.GetLabels().GetClusters()...)
		return nil
	}))
	return clusters
}

// versionsUntil returns the versions up to the first for which done holds.
func (s testStream) versionsUntil(done func(*concordv1.StreamVersion) bool) (versions []*concordv1.StreamVersion) {
	s.Helper()
	err := s.WatchStream(s.Context(), "test", 0, func(v *concordv1.StreamVersion) error {
		if versions = append(versions, v); done(v) {
			return io.EOF
		}
		return nil
	})
	if !errors.Is(err, io.EOF) {
		s.Fatal(err)
	}
	return versions
}

// caughtUp returns the versions, once one has been trained on every item.
func (s testStream) caughtUp() []*concordv1.StreamVersion {
	items := s.get().GetItems()
	return s.versionsUntil(func(v *concordv1.StreamVersion) bool { return v.GetTrainedTo() == items })
}

// retained returns the ids and the clusters of the retained items.
func (s testStream) retained() (ids []string, clusters []int32) {
	s.Helper()
	check(s.T, s.ReadLabels(s.Context(), "test", func(labels *concordv1.Labels, _ int64) error {
		ids, clusters = append(ids, labels.GetIds()...), append(clusters, labels.GetClusters()...)
		return nil
	}))
	return ids, clusters
}

// call starts an AppendItems call, for tests of the protocol itself.
func (s testStream) call(ctx context.Context) concordv1.StreamService_AppendItemsClient {
	s.Helper()
	call := must(s.Streams.AppendItems(ctx))(s.T)
	check(s.T, call.Send(&concordv1.AppendItemsRequest{Stream: "test", Producer: "raw"}))
	return call
}

type center [2]float64

// blobs draws n rows around the centers, with a standard deviation of 1.
func blobs(r *rand.Rand, n int, centers ...center) (rows [][]float32, truth []int32) {
	for range n {
		c := r.IntN(len(centers))
		rows = append(rows, []float32{float32(centers[c][0] + r.NormFloat64()), float32(centers[c][1] + r.NormFloat64())})
		truth = append(truth, int32(c))
	}
	return rows, truth
}

func rings(r *rand.Rand, n int) (rows [][]float32, truth []int32) {
	for range n {
		c := r.IntN(2)
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		radius := float64(1+2*c) + 0.1*r.NormFloat64()
		rows, truth = append(rows, []float32{float32(radius * cos), float32(radius * sin)}), append(truth, int32(c))
	}
	return rows, truth
}

func chunkOf(rows [][]float32) *client.Chunk {
	return &client.Chunk{Rows: len(rows), Float32: slices.Concat(rows...)}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
