package describe

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// shelf keeps blobs in memory.
type shelf struct {
	mutex sync.Mutex
	blobs map[string][]byte
}

func (s *shelf) Get(_ context.Context, blob *nodev1.Blob) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.blobs[blob.GetName()], nil
}

func (s *shelf) Put(_ context.Context, data []byte) (*nodev1.Blob, error) {
	return s.put(data), nil
}

func (s *shelf) put(data []byte) *nodev1.Blob {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	name := fmt.Sprint(len(s.blobs))
	s.blobs[name] = data
	return &nodev1.Blob{Name: name, Size: int64(len(data))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// described is what Plan made of some labels.
type described struct {
	Found
	markers, exemplars map[string]*concordv1.RecordColumn
	tasks              map[string]int // by step
}

func describeLabels(t *testing.T, values []float64, width int, clusters []int32) described {
	t.Helper()
	s, schema := &shelf{blobs: map[string][]byte{}}, &concordv1.Schema{}
	for j := range width {
		schema.Columns = append(schema.Columns, &concordv1.Column{Name: fmt.Sprint("x", j)})
	}
	stored := &nodev1.StoredDataset{Schema: s.put(must(plan.Encode(schema))), NumberColumns: int32(width)}
	for cells := range slices.Chunk(values, 97*width) {
		stored.Chunks = append(stored.Chunks, &nodev1.StoredChunk{Blob: s.put(packed.Bytes(cells)), Rows: int32(len(cells) / width), Precision: 8})
	}
	labels := &concordv1.Labels{Clusters: clusters, Confidences: make([]float32, len(clusters))}
	labelled := s.put(must(plan.Encode(&concordv1.ResultChunk{Content: &concordv1.ResultChunk_Labels{Labels: labels}})))
	d := described{tasks: map[string]int{}}
	kind := plan.Kind{Plan: func(p *plan.Planner) (*nodev1.Outcome, error) {
		prepared, blobs, err := input.PlanPrepare(p, input.PrepareArguments{Limit: 1})
		if err != nil {
			return nil, err
		}
		blobs[plan.OutputLabels] = []*nodev1.Blob{labelled}
		d.Found, err = Plan(p, Clustering{K: len(slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(clusters))), func(c int32) bool { return c == 0 })), Width: prepared.Width, Blobs: blobs}, true)
		return plan.Outcome(nil, blobs, OutputMarkers, OutputExemplars), err
	}}
	spec := &concordv1.JobSpec{Preparation: &concordv1.Preparation{Normalize: "none", Scale: "none", Pca: "off"}}
	work := &nodev1.Work{Spec: spec, Datasets: map[string]*nodev1.StoredDataset{plan.Main: stored}}
	var finished [][]*nodev1.TaskOutput
	for {
		round, outcome, err := kind.Advance(work, finished)
		if must(0, err); outcome != nil {
			d.markers, d.exemplars = s.records(outcome.GetOutputs()[0]), s.records(outcome.GetOutputs()[1])
			return d
		}
		var outputs []*nodev1.TaskOutput
		for _, task := range round.Tasks {
			outputs = append(outputs, must(plan.Execute(t.Context(), s, task)))
			d.tasks[task.GetStep()]++
		}
		finished = append(finished, outputs)
	}
}

func (s *shelf) records(output *nodev1.Output) map[string]*concordv1.RecordColumn {
	columns := map[string]*concordv1.RecordColumn{}
	for _, blob := range output.GetChunks() {
		var chunk concordv1.ResultChunk
		must(0, plan.Decode(s.blobs[blob.GetName()], &chunk))
		for _, column := range chunk.GetRecords().GetColumns() {
			if columns[column.GetName()] == nil {
				columns[column.GetName()] = &concordv1.RecordColumn{}
			}
			proto.Merge(columns[column.GetName()], column)
		}
	}
	return columns
}

// planted gives cluster c, whose number is 3c + 2, a mean of 10 in feature c. Every tenth
// item has no cluster, and a value of 1000 throughout.
func planted(items, width, k int) (values []float64, clusters []int32) {
	r := rand.New(rand.NewPCG(1, 2))
	values, clusters = make([]float64, items*width), make([]int32, items)
	for i := range clusters {
		row := values[i*width:][:width]
		for j := range row {
			row[j] = r.NormFloat64()
			if i%10 == 9 {
				row[j] += 1000
			}
		}
		if c := (i - i/10) % k; i%10 != 9 {
			row[c] += 10
			clusters[i] = int32(3*c + 2)
		}
	}
	return values, clusters
}

func TestLargeWorkIsSplitAndKeepsTheNumbers(t *testing.T) {
	const width, k = 1000, 260
	values, clusters := planted(2600, width, k)
	d := describeLabels(t, values, width, clusters)
	for _, step := range []string{"gather features", "rank features", "list markers"} {
		if d.tasks[step] < 2 {
			t.Errorf("%d tasks %s", d.tasks[step], step)
		}
	}
	if rows := len(d.markers["cluster"].GetIntegers()); rows != width*k || len(d.Descriptions) != summaryClusters || d.MarkerSample != nil {
		t.Fatalf("%d rows, %d descriptions, sample %v", rows, len(d.Descriptions), d.MarkerSample)
	}
	for c := range k {
		var sum, n float64
		for i, cluster := range clusters {
			if cluster != 0 && int(cluster) != 3*c+2 {
				sum, n = sum+values[i*width+c], n+1
			}
		}
		first := c * width
		number, feature, elsewhere := d.markers["cluster"].GetIntegers()[first], d.markers["feature"].GetTexts()[first], d.markers["mean_elsewhere"].GetNumbers()[first]
		if int(number) != 3*c+2 || feature != fmt.Sprint("x", c) || math.Abs(elsewhere-sum/n) > 1e-12 {
			t.Fatalf("cluster %d is led by %s, with %v elsewhere, not %v", number, feature, elsewhere, sum/n)
		}
	}
	for i, row := range d.exemplars["row"].GetIntegers() {
		if number := d.exemplars["cluster"].GetIntegers()[i]; clusters[row-1] != number || number == 0 {
			t.Fatalf("row %d is an exemplar of cluster %d", row, number)
		}
	}
	if trait := d.Traits[0]; trait.GetCluster() != 2 || trait.GetFeature() != "x0" || d.Descriptions[1].GetMarkers()[0].GetFeature() != "x1" {
		t.Errorf("the summary has %v and %v", trait, d.Descriptions[1])
	}
}

func TestASampleStandsForTheWhole(t *testing.T) {
	values, clusters := planted(40_000, 4, 2)
	for i := range 5 { // a rare cluster, which the sample must not miss or overrate
		clusters[i], values[4*i+3] = 1, 500
	}
	d := describeLabels(t, values, 4, clusters)
	if d.MarkerSample == nil || *d.MarkerSample > outputItems {
		t.Fatalf("sample %v", d.MarkerSample)
	}
	for i, feature := range d.markers["feature"].GetTexts() {
		number, mean, elsewhere := d.markers["cluster"].GetIntegers()[i], d.markers["mean"].GetNumbers()[i], d.markers["mean_elsewhere"].GetNumbers()[i]
		if feature == "x3" && (number == 1 && mean != 500 || number > 1 && math.Abs(elsewhere-5*500.0/18_000) > 0.04) {
			t.Errorf("cluster %d: mean %v, and %v elsewhere", number, mean, elsewhere)
		}
	}
}
