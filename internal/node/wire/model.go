package wire

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// ModelFormat is the version of model.pb that this build writes.
const ModelFormat = 3

// MaxClusterNumber bounds the numbers of a chain of models, as a summary has a size for each.
const MaxClusterNumber = 1 << 20

// EncodeRun returns the message for a run. The two share memory.
func EncodeRun(r model.Run) *nodev1.ModelRun {
	return &nodev1.ModelRun{Features: r.Features, Centroids: packed.Bytes(r.Centroids.Data), Radii: packed.Bytes(r.Radii), Detours: packed.Bytes(r.Detours)}
}

// EncodeVotes returns the message for a vote table. The two share memory.
func EncodeVotes(v *consensus.Votes) *nodev1.Votes {
	return &nodev1.Votes{K: int32(v.K), Starts: packed.Bytes(v.Starts), Clusters: packed.Bytes(v.Clusters), Shares: packed.Bytes(v.Shares)}
}

// EncodeHead returns the fields of a model that its consensus sets.
func EncodeHead(votes *consensus.Votes, c model.Calibration, voters []int32) *nodev1.Model {
	return &nodev1.Model{
		Format: ModelFormat, Recipe: &nodev1.Recipe{}, Votes: EncodeVotes(votes), Voters: voters,
		Fence: c.Fence, Median: c.Median, Background: c.Background, SpanFence: c.Span.Fence, SpanMedian: c.Span.Median,
	}
}

// EncodeDoubtful returns the message for a model's doubtful points. The two share memory.
func EncodeDoubtful(d model.Doubtful) *nodev1.DoubtfulPoints {
	return &nodev1.DoubtfulPoints{Keys: packed.Bytes(d.Keys), Clusters: packed.Bytes(d.Clusters), Confidences: packed.Bytes(d.Confidences)}
}

func decodeDoubtful(m *nodev1.DoubtfulPoints) model.Doubtful {
	return model.Doubtful{Keys: packed.Values[uint64](m.GetKeys()), Clusters: packed.Values[int32](m.GetClusters()), Confidences: packed.Values[float32](m.GetConfidences())}
}

// StoredModel is a model file, decoded.
type StoredModel struct {
	model.Model
	AllRuns []model.Run // with those that do not vote
	Recipe  *prepare.Recipe
	Numbers []int32 // for each cluster; none until a job has numbered them
	// These are as in the message, and may be empty.
	Voters, Intake        []int32
	Doubtful              model.Doubtful
	Mean, Shares, Escapes []float32
	LastNumber            int32
}

// VotingRuns returns those of AllRuns that vote.
func (s *StoredModel) VotingRuns() []model.Run {
	if len(s.Voters) == 0 {
		return s.AllRuns
	}
	return matrix.Pick(s.AllRuns, s.Voters)
}

// DecodeModel reads a model file, and refuses one whose parts do not fit together.
func DecodeModel(file []byte) (*StoredModel, error) {
	var m nodev1.Model
	if err := proto.Unmarshal(file, &m); err != nil || m.GetFormat() == 0 {
		return nil, fault.Invalidf("the model is not a model.pb written by concord, or is damaged")
	}
	if m.GetFormat() > ModelFormat {
		return nil, fault.Invalidf("the model has format %d, but this version reads up to format %d: upgrade concord", m.GetFormat(), ModelFormat)
	}
	recipe, err := DecodeRecipe(m.GetRecipe())
	if err != nil {
		return nil, err
	}
	calibration := model.Calibration{Fence: m.GetFence(), Median: m.GetMedian(), Background: m.GetBackground()}
	if m.GetSpanFence() > m.GetSpanMedian() {
		calibration.Span = model.SpanLimit{Fence: m.GetSpanFence(), Median: m.GetSpanMedian()}
	}
	s := &StoredModel{Model: model.Model{Votes: DecodeVotes(m.GetVotes()), Calibration: calibration}, Recipe: recipe, Numbers: m.GetNumbers()}
	s.Voters, s.Doubtful, s.LastNumber = m.GetVoters(), decodeDoubtful(m.GetDoubtful()), m.GetLastNumber()
	s.Mean, s.Shares, s.Escapes, s.Intake = m.GetMean(), m.GetShares(), m.GetEscapes(), m.GetIntake()
	bases, sound := 0, len(m.GetRuns()) > 0 && s.Fence > s.Median && s.Median >= 0 && s.soundNumbers() && s.soundProfile()
	for _, message := range m.GetRuns() {
		run, ok := DecodeRun(message, recipe.Width())
		s.AllRuns, sound = append(s.AllRuns, run), sound && ok
	}
	if sound = sound && allBelow(s.Voters, len(s.AllRuns)); sound {
		s.Runs = s.VotingRuns()
	}
	for _, run := range s.Runs {
		bases += run.Centroids.Rows
	}
	if !sound || !soundVotes(s.Votes, bases) {
		return nil, fault.Invalidf("the model is damaged or cut short: its parts do not fit together")
	}
	return s, nil
}

// DecodeRun is the inverse of EncodeRun, for points of the given width.
func DecodeRun(m *nodev1.ModelRun, width int) (r model.Run, ok bool) {
	r = model.Run{Features: m.GetFeatures(), Radii: packed.Values[float32](m.GetRadii()), Detours: packed.Values[float32](m.GetDetours())}
	r.Centroids = matrix.Dense[float32]{Rows: len(r.Radii), Cols: width, Data: packed.Values[float32](m.GetCentroids())}
	if r.Features != nil {
		r.Centroids.Cols = len(r.Features)
	}
	k := r.Centroids.Rows
	return r, k > 0 && k <= consensus.MaxClusters && len(r.Detours) == k && len(r.Centroids.Data) == k*r.Centroids.Cols && allBelow(r.Features, width)
}

// DecodeVotes is the inverse of EncodeVotes.
func DecodeVotes(m *nodev1.Votes) *consensus.Votes {
	return &consensus.Votes{
		K: int(m.GetK()), Starts: packed.Values[int32](m.GetStarts()),
		Clusters: packed.Values[int32](m.GetClusters()), Shares: packed.Values[float32](m.GetShares()),
	}
}

func soundVotes(v *consensus.Votes, bases int) bool {
	return v.K > 0 && v.K <= len(v.Clusters) && len(v.Starts) == bases+1 && len(v.Shares) == len(v.Clusters) &&
		slices.IsSorted(v.Starts) && allBelow(v.Starts, len(v.Clusters)+1) && allBelow(v.Clusters, v.K)
}

func allBelow(values []int32, limit int) bool {
	return !slices.ContainsFunc(values, func(v int32) bool { return v < 0 || int(v) >= limit })
}

func (s *StoredModel) soundNumbers() bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(s.Numbers)))
	inRange := s.LastNumber <= MaxClusterNumber && allBelow(distinct, max(s.Votes.K, int(s.LastNumber))+1) && !slices.Contains(distinct, 0)
	return s.Numbers == nil || len(s.Numbers) == s.Votes.K && len(distinct) == s.Votes.K && inRange
}

// soundProfile checks what the model says of its fitted points.
func (s *StoredModel) soundProfile() bool {
	noneOr := func(values []float32, n int) bool { return values == nil || len(values) == n }
	d, k := s.Doubtful, s.Votes.K
	return noneOr(s.Mean, s.Recipe.Width()) && noneOr(s.Shares, k) && noneOr(s.Escapes, k) && (s.Intake == nil || len(s.Intake) == k) &&
		len(d.Clusters) == len(d.Keys) && len(d.Confidences) == len(d.Keys) && allBelow(d.Clusters, k)
}

// LabelUsable labels rows lo to hi-1 of a block. One that is not usable gets the cluster -1.
func (s *StoredModel) LabelUsable(ctx context.Context, block prepare.Block, lo, hi int, out model.Labels) error {
	rows := make([]int32, 0, hi-lo)
	for row := lo; row < hi; row++ {
		if out.Clusters[row] = -1; block.Usable[row] {
			rows = append(rows, int32(row))
		}
	}
	return s.LabelRows(ctx, block, rows, out)
}

// LabelRows labels some usable rows of a block.
func (s *StoredModel) LabelRows(ctx context.Context, block prepare.Block, rows []int32, out model.Labels) error {
	err := s.Label(ctx, block.Dense, block.Residuals, rows, out)
	s.Doubtful.Recall(block.Keys, rows, out)
	return err
}
