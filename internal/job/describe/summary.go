package describe

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/marker"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type summaryArguments struct {
	Items       int
	MarkerItems int // 0 unless the outputs are asked for
}

type summaryNote struct {
	Found   Found
	Markers markerShape
}

const traitCells = 512 << 10

// traitItems returns how many items the traits are measured on: every job waits for those.
func traitItems(features, clusters int) int {
	const minItems, perCluster = 256, 20
	return min(briefItems, max(traitCells/features, minItems, perCluster*clusters))
}

// pointItems returns how many items are prepared, to find the exemplars among.
func pointItems(width, clusters int) int {
	const cells, minItems = 8 << 20, 256
	return min(outputItems, max(cells/width, minItems, 2*clusters))
}

func summaryNeeds(p *plan.Planner, c Clustering, a summaryArguments, inputs plan.Inputs) plan.Needs {
	const (
		perCell       = 24 // of an annotation, apart from its text
		perFigures    = 64
		perByteOfText = 24 // if every word is new
	)
	stored := p.Work.GetDatasets()[plan.Main]
	rows, features, k := plan.RowCount(stored), int(p.ExpandedWidth(stored)), min(c.K, summaryClusters)
	items, texts := int64(min(rows, a.Items)), int64(1+min(stored.GetTextColumns(), maxAnnotations))
	text := items * min(rowBytes(stored), texts*maxTextBytes)
	values := max(traitCells, valuesOf(stored, min(rows, traitItems(features, k))))
	needs := plan.Needs{Datasets: p.MainData(), Inputs: inputs}
	needs.Memory = 16<<20 + 4*plan.ChunkBytes
	if a.MarkerItems > 0 {
		needs.Memory += 8 * int64(c.Width) * int64(min(rows, pointItems(c.Width, c.K)))
	}
	// The plan sees neither how many features were kept nor how much of a row is text.
	needs.Extra = readingMemory(stored) + bytesPerValue*values + perFigures*int64(k*features)
	needs.Extra += text + perCell*items*int64(min(plan.ColumnCount(stored), maxAnnotations))
	if stored.GetTextColumns() > 0 {
		needs.Extra += perByteOfText * min(text, items*maxTextBytes)
	}
	return needs
}

var stepSummary = plan.NewStep("describe", summarize)

// summarize finds the traits, the words and the associations. For the outputs,
// it also writes the exemplars and draws the items that markers are measured on.
func summarize(ctx context.Context, t *plan.Task, a summaryArguments) (note summaryNote, err error) {
	data, err := openTable(ctx, t)
	if err != nil {
		return note, err
	}
	labels, err := openLabels(ctx, t)
	if err != nil {
		return note, err
	}
	s, err := newStudy(ctx, data, labels, a)
	if err != nil {
		return note, err
	}
	if note.Found.Traits, err = s.traits(ctx); err != nil {
		return note, err
	}
	note.Found.Associations = s.associations()
	words, examples := s.words(), map[int32][]*concordv1.Exemplar{}
	if a.MarkerItems > 0 {
		if examples, err = s.writeExemplars(ctx, t, s.labels.GetConfidences()); err != nil {
			return note, err
		}
		if note.Markers, err = writeMarkerSample(ctx, t, data, labels, a.MarkerItems); err != nil {
			return note, err
		}
	}
	for place, number := range s.featured {
		if len(words[place]) > 0 || a.MarkerItems > 0 {
			note.Found.Descriptions = append(note.Found.Descriptions, &concordv1.Description{Cluster: number, Words: words[place], Exemplars: examples[number]})
		}
	}
	return note, nil
}

// study is what one pass over the data has read of a sample.
type study struct {
	sample
	data           table
	labels         *concordv1.Labels // of the sample
	weights        []float64         // the items' own, times how many they stand for
	featured       []int32           // the numbers of the clusters that the summary describes
	featuredGroups []int32
	ids            annotation
	annotations    []annotation

	// Features and points are costly, so they are read for fewer of the items.
	forTraits, forPoints subsample
	features             featureParts
	points               matrix.Dense[float32]
}

// subsample is some places in a sample.
type subsample struct {
	places []int32
	marker.Items
}

func newSubsample(groups []int32, k, n int) subsample {
	places, standsFor := marker.Draw(groups, k, n)
	return subsample{places, marker.Items{Groups: matrix.Pick(groups, places), K: k, Weights: standsFor}}
}

// weighed returns the items, given the weights that they have in the whole sample.
func (s subsample) weighed(weights []float64) marker.Items {
	items := s.Items
	items.Weights = matrix.Pick(weights, s.places)
	for i, standsFor := range s.Weights {
		items.Weights[i] *= standsFor
	}
	return items
}

func newStudy(ctx context.Context, data table, labels labelling, a summaryArguments) (_ *study, err error) {
	s := &study{data: data, featured: labels.largest(summaryClusters)}
	described := s.featured
	if a.MarkerItems > 0 {
		described = labels.largest(len(labels.sizes))
	}
	if s.sample, s.labels, err = labels.draw(ctx, described, a.Items); err != nil {
		return nil, err
	}
	s.weights = slices.Clone(s.StandsFor)
	s.featuredGroups = groupsOf(s.labels.GetClusters(), s.featured)
	s.ids, s.annotations = annotation{texts: make([]string, len(s.Rows))}, data.annotations(len(s.Rows))

	if data.recipe != nil {
		s.forTraits = newSubsample(s.featuredGroups, len(s.featured), traitItems(len(data.recipe.Origin), len(s.featured)))
		s.features = make(featureParts, len(s.forTraits.places))
	}
	if a.MarkerItems > 0 {
		s.forPoints = newSubsample(s.Groups, len(described), pointItems(data.recipe.Width(), len(described)))
		s.points = matrix.New[float32](len(s.forPoints.places), data.recipe.Width())
	}
	if err := view.Visit(ctx, data.Source, s.Rows, s.read); err != nil {
		return nil, err
	}
	s.ids.free = marker.IsFreeText(s.ids.texts)
	for i := range s.annotations {
		s.annotations[i].free = marker.IsFreeText(s.annotations[i].texts)
	}
	return s, nil
}

// read takes the sample's rows from first on.
func (s *study) read(part *dataset.Chunk, first int) error {
	s.data.weigh(s.weights[first:], part)
	copy(s.ids.texts[first:], part.IDs)
	for _, a := range s.annotations {
		a.read(s.data, part, first)
	}
	if rows, place := s.data.among(part, first, s.forTraits.places); rows.Rows > 0 {
		s.features[place] = new(s.data.binding.Features(rows, false))
	}
	rows, place := s.data.among(part, first, s.forPoints.places)
	if rows.Rows == 0 {
		return nil
	}
	prepared, err := s.data.binding.Prepare(rows, 0)
	copy(s.points.Data[place*s.points.Cols:], prepared.Data)
	return err
}

// traits looks among the features that the clustering used.
func (s *study) traits(ctx context.Context) ([]*concordv1.Trait, error) {
	if s.data.recipe == nil {
		return nil, nil
	}
	names, counts := s.data.recipe.Features(false)
	block, depths := s.features.columns(0, len(names))
	figures, err := marker.Compare(ctx, s.forTraits.weighed(s.weights), marker.Features{Blocks: []marker.Block{block}, Counts: counts, Depths: depths})
	if err != nil {
		return nil, err
	}
	sampled := isPartial(s.StandsFor) || isPartial(s.forTraits.Weights)
	var traits []*concordv1.Trait
	for place, f := range figures {
		for _, j := range f.Traits(summaryTraits, sampled) {
			traits = append(traits, &concordv1.Trait{Cluster: s.featured[place], Feature: plan.Shortened(names[j]), Mean: plan.Finite(f.Mean[j]), Score: f.Score[j]})
		}
	}
	return traits, nil
}

// words returns those of each featured cluster.
func (s *study) words() [][]string {
	var columns [][]string
	for _, a := range s.freeText() {
		columns = append(columns, a.texts)
	}
	if len(columns) == 0 {
		return make([][]string, len(s.featured))
	}
	return marker.Words(marker.Items{Groups: s.featuredGroups, K: len(s.featured), Weights: s.weights}, columns, summaryWords)
}

// freeText returns the columns that hold it. The ids may be one, as titles that all differ are taken for ids.
func (s *study) freeText() []annotation {
	return slices.DeleteFunc(append(slices.Clone(s.annotations), s.ids), func(a annotation) bool { return !a.free })
}
