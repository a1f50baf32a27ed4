package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// level is the clustering for one k.
type level struct {
	*concordv1.View
	report  *Report
	Rows    []clusterRow
	colours map[int32]int // by cluster, where it is not the cluster's own number
}

// clusterRow is a line of the table of clusters.
type clusterRow struct {
	*concordv1.ClusterView
	High, Low []string // the features that set it apart
	Words     []string
	Exemplars []exemplar
}

type exemplar struct{ ID, Text string }

func newLevel(r *Report, v *concordv1.View) *level {
	l := &level{View: v, report: r, colours: map[int32]int{}}
	for i, cluster := range v.GetClusters() {
		if cluster.GetNumber() == 0 { // a view that was stored without them
			cluster.Number, cluster.Share = int32(i+1), float64(cluster.GetSize())/float64(l.Labelled())
		}
		row := clusterRow{ClusterView: cluster, High: l.standingOut(i, 1), Low: l.standingOut(i, -1)}
		row.Exemplars = each(cluster.GetExamples(), func(id string) exemplar { return exemplar{ID: id} })
		l.Rows = append(l.Rows, row)
	}
	return l
}

// describe gives the rows the words, markers and exemplars that the job found for its result.
func (l *level) describe(descriptions []*concordv1.Description) {
	for _, d := range descriptions {
		place := slices.IndexFunc(l.Rows, func(row clusterRow) bool { return row.GetNumber() == d.GetCluster() })
		if place < 0 {
			continue
		}
		row := &l.Rows[place]
		row.Words = d.GetWords()
		if len(d.GetExemplars()) == 0 { // the job was not asked for those, or for markers
			continue
		}
		row.Exemplars = each(d.GetExemplars(), func(e *concordv1.Exemplar) exemplar { return exemplar{e.GetId(), e.GetText()} })
		row.High = nil
		for _, marker := range d.GetMarkers() {
			if marker.GetAuc() >= notableAUC && len(row.High) < featuresNamed {
				row.High = append(row.High, marker.GetFeature())
			}
		}
	}
}

// A row names so many features, if they are so many standard deviations out, or mark it with such an AUC.
const featuresNamed, notableScore, notableAUC = 3, 0.5, 0.6

// standingOut names the features that are highest in a cluster or, if sign is -1, lowest.
func (l *level) standingOut(place int, sign float32) []string {
	ranked := slices.SortedStableFunc(slices.Values(l.GetProfiles()), func(a, b *concordv1.FeatureProfile) int {
		return cmp.Compare(sign*b.GetScores()[place], sign*a.GetScores()[place])
	})
	var names []string
	for _, profile := range ranked[:min(len(ranked), featuresNamed)] {
		if sign*profile.GetScores()[place] >= notableScore {
			names = append(names, profile.GetName())
		}
	}
	return names
}

// IsResult reports whether the job gave this clustering as its answer.
func (l *level) IsResult() bool { return l == l.report.Result }

// Labelled counts the items that have a cluster.
func (l *level) Labelled() int32 { return l.GetItems() - l.GetUnlabelled() }

// Hex returns a cluster's colour as CSS writes it.
func (l *level) Hex(cluster int32) string { return figure.Hex(l.colour(cluster)) }

func (l *level) colour(cluster int32) color.RGBA {
	if cluster == 0 {
		return figure.None
	}
	return figure.Color(l.colourIndex(cluster))
}

func (l *level) colourIndex(cluster int32) int {
	if index, inherited := l.colours[cluster]; inherited {
		return index
	}
	return int(cluster) - 1
}

// Has reports whether any cluster has something for a column of the table.
func (l *level) Has(column string) bool {
	return slices.ContainsFunc(l.Rows, func(row clusterRow) bool {
		return len(map[string][]string{"high": row.High, "low": row.Low, "words": row.Words}[column]) > 0
	})
}

// IsNumbered reports whether a feature's name ends in a digit, as those of an embedding do. Words say more than such names.
func IsNumbered(feature string) bool { return strings.TrimRight(feature, "0123456789") != feature }

// name sums a cluster up in a word or two, for the map. Features that have only numbers say nothing there.
func (row clusterRow) name() string {
	const maxLength = 22
	words, prefix := row.Words, ""
	if len(words) == 0 || len(row.High) > 0 && !IsNumbered(row.High[0]) {
		prefix = "high "
		words = slices.DeleteFunc(slices.Clone(row.High), func(name string) bool { return strings.HasPrefix(name, "column ") })
	}
	name := ""
	for n := 1; n <= min(len(words), 3); n++ {
		if longer := strings.Join(words[:n], ", "); len([]rune(longer)) <= maxLength {
			name = prefix + longer
		}
	}
	return name
}

// source says where a level's labels are, and what command gives them.
type source struct{ File, Command string }

// Source returns that of this level.
func (l *level) Source() source {
	r, k := l.report, fmt.Sprint(l.GetK())
	switch {
	case l.IsResult():
		return source{"labels.csv", r.Command()}
	case r.Spec.GetStability() != nil:
		k = fmt.Sprint(l.GetRunsK())
		return source{"labels_k" + k + ".csv", r.Command("-k", k+":"+k, "--nulls", "0")}
	}
	return source{"column k" + k + " of levels.csv", r.Command("-k", k)}
}

type doubtfulRow struct {
	ID         string
	Cluster    int32
	Confidence float32
}

// DoubtfulRows lists the least certain items.
func (l *level) DoubtfulRows() []doubtfulRow {
	var rows []doubtfulRow
	for i, id := range l.GetDoubtful().GetIds() {
		rows = append(rows, doubtfulRow{id, l.GetDoubtful().GetClusters()[i], l.GetDoubtful().GetConfidences()[i]})
	}
	return rows
}

// Place returns the level's place among all.
func (l *level) Place() int { return slices.Index(l.report.Levels, l) }
