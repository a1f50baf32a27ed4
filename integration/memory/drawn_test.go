package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/node/failure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// work is a job or a stream, which can be run more than once.
type work struct {
	name string
	run  func(context.Context, *client.Client) error
}

// How work can end without a fault of the server's.
const (
	done     = "done"
	refused  = "too large"
	invalid  = "invalid"
	cutShort = "cut short"
)

// try runs work for at most some time, as most of the memory is taken at the start of a task.
func (w work) try(ctx context.Context, c *client.Client, patience time.Duration) (end string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(patience, cancel).Stop()
	switch err := w.run(ctx, c); {
	case err == nil:
		return done, nil
	case failure.InputTooLarge.Is(err):
		return refused, err
	case failure.InvalidInput.Is(err):
		return invalid, err
	case ctx.Err() != nil:
		return cutShort, nil
	default:
		return "", err
	}
}

// sometimesOnTwo is jobOn, but gives one job in four a second table, and batches if it has text.
func sometimesOnTwo(data shape, spec *concordv1.JobSpec) work {
	if data.seed%4 != 0 {
		return jobOn(data, spec)
	}
	if data.texts > 1 {
		spec.Preparation.Batch = "text0"
	}
	return work{fmt.Sprint(spec, " on two of ", data), func(ctx context.Context, c *client.Client) error {
		return runJob(ctx, c, client.Request{Spec: spec, Data: data.open(), Others: map[string]client.Table{"with:copy": data.open()}})
	}}
}

// jobOn returns a job on a table, whose main output is read.
func jobOn(data shape, spec *concordv1.JobSpec) work {
	return work{fmt.Sprint(spec, " on ", data), func(ctx context.Context, c *client.Client) error {
		return runJob(ctx, c, client.Request{Spec: spec, Data: data.open()})
	}}
}

func runJob(ctx context.Context, c *client.Client, request client.Request) error {
	const enough = 8 // chunks
	errEnough := errors.New("enough")
	return c.Run(ctx, request, func(job *concordv1.Job) error {
		if len(job.GetOutputs()) == 0 {
			return nil
		}
		chunks := 0
		err := c.Read(ctx, job.GetId(), "", func(*concordv1.ResultChunk) error {
			if chunks++; chunks == enough {
				return errEnough
			}
			return nil
		})
		if chunks == enough {
			return nil
		}
		return err
	})
}

// streamOf returns a stream that is sent a table in batches, and then deleted. A refit that is too large is its error.
func streamOf(data shape, batches int, options *concordv1.StreamOptions) work {
	name := fmt.Sprint("a stream with ", options, " of ", batches, " batches of ", data)
	return work{name, func(ctx context.Context, c *client.Client) (err error) {
		stream, err := c.CreateStream(ctx, client.StreamRequest{Name: fmt.Sprint("s", rand.Uint64()), Options: options})
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(c.DeleteStream(context.WithoutCancel(ctx), stream.GetId()), err) }()
		rows := data.open()
		p := c.Produce(ctx, stream.GetId(), client.ProducerOptions{Schema: rows.Schema()})
		go func() {
			defer p.CloseSend()
			for i := 0; i < batches && p.Send(rows.take(max(1, data.rows/batches))) == nil; i++ {
			}
		}()
		var problem string
		for {
			labelled, err := p.Receive()
			switch {
			case errors.Is(err, io.EOF) && strings.Contains(problem, "memory"):
				return failure.InputTooLarge.Errorf("%s", problem)
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case labelled.GetFailure() != nil:
				return failure.Decode(labelled.GetFailure())
			}
			problem = labelled.GetProblem()
		}
	}}
}

// dice draws the work of one seed.
type dice struct{ *rand.Rand }

// size is uniform in its logarithm.
func (d dice) size(low, high int) int {
	return int(float64(low) * math.Pow(float64(max(low, high)+1)/float64(low), d.Float64()))
}

func (d dice) sometimes() bool { return d.IntN(4) == 0 }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// mostly returns the zero value, which is the default, half of the time.
func mostly[T any](d dice, choices ...T) (zero T) { return oneOf(d, zero, oneOf(d, choices...)) }

func (d dice) shape(maxRows int) shape {
	s := shape{seed: d.Uint64(), ids: d.sometimes()}
	switch d.IntN(6) {
	case 0: // plain
		s.rows, s.numbers, s.gaps = d.size(20, 5000), d.size(2, 300), d.sometimes()
	case 1: // tall
		s.rows, s.numbers = d.size(10_000, 400_000), d.size(1, 8)
	case 2: // wide
		s.numbers, s.counts = d.size(2000, 200_000), d.sometimes()
		s.rows = d.size(10, 4_000_000/s.numbers)
	case 3, 4: // sparse
		s.rows, s.numbers, s.entries, s.counts = d.size(100, 50_000), d.size(1000, 400_000), d.size(2, 40), d.IntN(2) == 0
	case 5: // categories
		s.rows, s.numbers, s.texts, s.levels = d.size(200, 20_000), d.IntN(3), d.size(2, 100), d.size(2, 2000)
	}
	s.rows = min(s.rows, maxRows)
	return s
}

// k is small, or anything up to nearly the number of items.
func (d dice) k(items int) int32 {
	return int32(min(oneOf(d, 2, 3, 8, d.size(2, items), items-items/20), items, 20_000))
}

func (d dice) preparation(s shape) *concordv1.Preparation {
	p := &concordv1.Preparation{Pca: mostly(d, "off", "off", "auto", "2", "200"), Scale: mostly(d, "", "none", "standard", "robust")}
	if s.counts {
		p.Normalize = mostly(d, "counts")
	}
	if s.gaps {
		p.Missing = oneOf(d, "fill", "drop")
	}
	for j := range s.texts {
		p.Categorical = append(p.Categorical, fmt.Sprint("text", j))
	}
	return p
}

func (d dice) metric() string {
	return mostly(d, "cosine", "correlation", "cityblock", "spearman", "gower", "hamming", "jaccard", "mahalanobis", "seuclidean")
}

func (d dice) method() string {
	return mostly(d, "average", "single", "complete", "ward", "lwea", "spectral", "cspa", "hgpa", "mcla")
}

func (d dice) resampling() *concordv1.Resampling {
	r := &concordv1.Resampling{Base: mostly(d, "", "hclust", "pam"), Unsampled: mostly(d, "", "assign", "skip", "zero")}
	if d.sometimes() {
		r.FeatureFraction = new(0.5)
	}
	return r
}

func draw(seed int) work {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
	kinds := []func() work{d.cluster, d.stream, d.combine, d.kmeans, d.stability, d.linkage, d.cluster, d.pdist, d.score, d.predict, d.tree, d.inspect, d.stream}
	w := kinds[seed%len(kinds)]()
	w.name = fmt.Sprintf("seed %d: %s", seed, categoricals.ReplaceAllString(w.name, ""))
	return w
}

var categoricals = regexp.MustCompile(`categorical: ?"\w+" *`)

func (d dice) cluster() work {
	s := d.shape(math.MaxInt)
	o := &concordv1.ClusterOptions{
		K: mostly(d, d.k(s.rows)), Runs: int32(oneOf(d, 2, 4, 8, d.size(10, 2000))), Iters: 1, Nulls: new(int32(d.IntN(2))), Method: d.method(),
		Resampling: d.resampling(), Matrix: s.rows < 3000 && d.sometimes(), Validate: d.sometimes(), Metric: mostly(d, "", "cosine"),
		Markers: s.rows%2 == 0,
	}
	return sometimesOnTwo(s, &concordv1.JobSpec{Preparation: d.preparation(s), View: d.sometimes(), Kind: &concordv1.JobSpec_Cluster{Cluster: o}})
}

func (d dice) stability() work {
	s := d.shape(math.MaxInt)
	high := min(d.k(s.rows/2), 200)
	o := &concordv1.StabilityOptions{
		K: &concordv1.Range{Low: max(2, high-2), High: high}, Runs: int32(oneOf(d, 4, 4, d.size(10, 1000))), Nulls: new(int32(oneOf(d, 0, 0, 5))),
		Resampling: d.resampling(), Matrices: d.sometimes(), Markers: s.rows%2 == 0,
	}
	return sometimesOnTwo(s, &concordv1.JobSpec{Preparation: d.preparation(s), View: d.sometimes(), Kind: &concordv1.JobSpec_Stability{Stability: o}})
}

func (d dice) clusterings() shape {
	s := shape{seed: d.Uint64(), rows: d.size(100, 100_000), gaps: d.sometimes(), ids: d.sometimes()}
	s.numbers, s.labels = d.size(2, min(2000, 2_000_000/s.rows)), int(d.k(s.rows/2))
	if d.sometimes() {
		s.numbers, s.texts, s.levels = 0, s.numbers, s.labels
	}
	return s
}

func (d dice) combine() work {
	s := d.clusterings()
	o := &concordv1.CombineOptions{K: mostly(d, d.k(s.rows)), Method: d.method(), Matrix: s.rows < 3000 && d.sometimes()}
	return jobOn(s, &concordv1.JobSpec{View: d.sometimes(), Kind: &concordv1.JobSpec_Combine{Combine: o}})
}

func (d dice) kmeans() work {
	s := d.shape(math.MaxInt)
	o := &concordv1.KmeansOptions{K: d.k(s.rows), Restarts: 1, Iters: 2, Update: mostly(d, "macqueen", "pam"), Validate: d.sometimes()}
	if o.GetUpdate() != "pam" {
		o.Init = mostly(d, "kmeans++", "random", "farthest", "ward")
	}
	return jobOn(s, &concordv1.JobSpec{Preparation: d.preparation(s), Kind: &concordv1.JobSpec_Kmeans{Kmeans: o}})
}

func (d dice) linkage() work {
	s := d.shape(30_000)
	o := &concordv1.LinkageOptions{Method: mostly(d, "complete", "average", "ward", "centroid", "diana"), OptimalOrder: d.sometimes()}
	if o.GetMethod() != "ward" && o.GetMethod() != "centroid" {
		o.Metric = d.metric()
	}
	return jobOn(s, &concordv1.JobSpec{Preparation: d.preparation(s), Kind: &concordv1.JobSpec_Linkage{Linkage: o}})
}

func (d dice) pdist() work {
	s := d.shape(3000)
	o := &concordv1.PdistOptions{Metric: d.metric(), Square: d.sometimes()}
	return jobOn(s, &concordv1.JobSpec{Preparation: d.preparation(s), Kind: &concordv1.JobSpec_Pdist{Pdist: o}})
}

func (d dice) inspect() work {
	s := d.shape(math.MaxInt)
	return jobOn(s, &concordv1.JobSpec{Preparation: d.preparation(s), Kind: &concordv1.JobSpec_Inspect{Inspect: &concordv1.InspectOptions{}}})
}

func (d dice) score() work {
	s := d.shape(50_000)
	s.ids = false
	labels := shape{rows: s.rows, numbers: 1, labels: int(d.k(s.rows)), seed: 1}
	truth := shape{rows: s.rows, numbers: 1, labels: int(d.k(s.rows)), seed: 2}
	spec := &concordv1.JobSpec{Preparation: d.preparation(s), Kind: &concordv1.JobSpec_Score{Score: &concordv1.ScoreOptions{Metric: d.metric(), Sample: 2000}}}
	return work{fmt.Sprint(spec, " of ", labels.labels, " and ", truth.labels, " clusters on ", s), func(ctx context.Context, c *client.Client) error {
		return runJob(ctx, c, client.Request{Spec: spec, Data: labels.open(), Others: map[string]client.Table{"truth": truth.open(), "features": s.open()}})
	}}
}

func (d dice) tree() work {
	s := d.shape(math.MaxInt)
	o := &concordv1.TreeOptions{Operation: oneOf(d, "cut", "inconsistent", "cophenet", "newick", "draw"), Cut: &concordv1.TreeCut{K: d.k(s.rows)}}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Tree{Tree: o}}
	withData := d.IntN(2) == 0
	if withData {
		o.OptimalOrder, spec.Preparation = s.rows < 1000 && d.sometimes(), d.preparation(s)
	}
	return work{fmt.Sprint(spec, " on ", s), func(ctx context.Context, c *client.Client) error {
		request := client.Request{Spec: spec, Data: chain(s.rows)}
		if withData {
			request.Others = map[string]client.Table{"features": s.open()}
		}
		return runJob(ctx, c, request)
	}}
}

// predict labels a table with a model of a few rows like its own.
func (d dice) predict() work {
	s := d.shape(math.MaxInt)
	few := s
	few.rows, few.seed = min(s.rows, d.size(20, 300)), 0
	o := &concordv1.ClusterOptions{K: 3, Runs: int32(d.size(2, 50)), Iters: 1, Nulls: new(int32(0))}
	fit := &concordv1.JobSpec{Preparation: d.preparation(s), Kind: &concordv1.JobSpec_Cluster{Cluster: o}}
	return work{fmt.Sprint("predict after ", fit, " of ", few.rows, " rows, on ", s), func(ctx context.Context, c *client.Client) error {
		return c.Run(ctx, client.Request{Spec: fit, Data: few.open()}, func(job *concordv1.Job) error {
			spec := &concordv1.JobSpec{Model: job.GetId(), Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
			return runJob(ctx, c, client.Request{Spec: spec, Data: s.open()})
		})
	}}
}

func (d dice) stream() work {
	if d.IntN(6) == 0 {
		s := d.clusterings()
		s.rows, s.numbers, s.texts, s.ids = s.numbers+s.texts, s.rows, 0, false
		return streamOf(s, min(s.rows, 3), &concordv1.StreamOptions{Clusterings: true, Method: d.method()})
	}
	s := d.shape(100_000)
	o := &concordv1.StreamOptions{K: mostly(d, min(d.k(s.rows), 1000)), Runs: int32(d.size(2, 30)), Preparation: d.preparation(s), Metric: mostly(d, "", "cosine")}
	return streamOf(s, oneOf(d, 1, 4, 10), o)
}
