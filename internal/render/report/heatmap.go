package report

import (
	"fmt"
	"image/color"
	"iter"
	"math"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Consensus draws the heat map under its dendrogram and bars for the clusters and annotations.
func (l *level) Consensus() *Figure {
	const left, side, treeHeight, barHeight, maxBars = 76, narrow - 78, 44, 13, 4
	heat := l.GetHeatMap()
	clusters := heat.GetItems().GetClusters()
	n := len(clusters)
	f := newFigure("consensus", "Consensus heat map", narrow, 0)
	step := side / float64(n)
	stretch, stretched := func(share float64) float64 { return share }, isFaint(heat)
	if stretched {
		stretch = math.Sqrt
	}
	f.dendrogram(area(left, 2, side, treeHeight), heat.GetTree(), stretch)

	top := 4.0 + treeHeight
	f.Text(at(left-6, top+barHeight/2), "cluster", rightText)
	l.clusterBar(f, area(left, top, side, barHeight))
	y, annotations := top, l.GetAnnotations()[:min(len(l.GetAnnotations()), maxBars)]
	names := figure.ShortenAll(each(annotations, (*concordv1.AnnotationView).GetName), textSize, left-8)
	for i, a := range annotations {
		y += barHeight + 2
		f.name(at(left-6, y+barHeight/2), names[i], a.GetName(), rightText)
		colours := append([]color.RGBA{figure.White}, l.report.annotationColours(i)...)
		palette := paletteOf(len(colours), func(level int) color.RGBA { return colours[level] })
		f.Picture(area(left, y, side, barHeight), paint(n, 1, palette, func(x, _ int) uint8 { return uint8(a.GetBar()[x] + 1) }))
	}
	y += barHeight + 4
	f.Region(area(left, top, side, y-top), "columns")

	shade := func(share float64) color.RGBA { return figure.Ramp(stretch(share)) }
	palette := paletteOf(256, func(i int) color.RGBA { return shade(float64(i) / 255) })
	f.Fill(area(left-0.5, y-0.5, side+1, side+1), figure.Faint)
	f.Picture(area(left, y, side, side), paint(n, n, palette, func(x, y int) uint8 { return heat.GetConsensus()[y*n+x] }))
	for lo, hi := range stretches(clusters) {
		a, b := float64(lo)*step, float64(hi)*step
		f.Line(1.2, l.colour(clusters[lo]), at(left+a, y+a), at(left+b, y+a), at(left+b, y+b), at(left+a, y+b), at(left+a, y+a))
	}
	f.rowNames(area(0, y, left-6, side), heat.GetItems().GetIds())
	f.Region(area(left, y, side, side), "rows")

	y += side + 16
	f.scale(left, y, "never together", "always", shade)
	y += 20
	for i, a := range annotations {
		f.name(at(left-6, y), names[i], a.GetName(), rightText)
		colours := l.report.annotationColours(i)
		y = f.legend(left, y, side, a.GetLevels(), func(level int) color.RGBA { return colours[level] }) + 2
	}
	f.Height, f.Caption = y-8, l.consensusCaption(stretched)
	return f
}

func (l *level) consensusCaption(stretched bool) string {
	runs := "the runs"
	if l.GetRunsK() > 0 {
		runs = fmt.Sprint("the runs for k = ", l.GetRunsK())
	} else if l.report.Spec.GetCombine() != nil {
		runs = "the clusterings"
	}
	caption := "How often " + runs + " put each pair of items together. Distinct clusters have nothing between their boxes."
	if stretched {
		caption += " Each run makes many small groups, so a cluster is a chain of overlapping blocks; colours and tree are on a square-root scale to show them."
	}
	return caption + l.sampleNote()
}

// sampleNote says how many items the heat maps show, if not all.
func (l *level) sampleNote() string {
	n, result := len(l.GetHeatMap().GetItems().GetClusters()), l.report.Result
	if n >= int(l.Labelled()) {
		return ""
	}
	from := ""
	if len(result.Rows) < int(result.GetK()) {
		from = fmt.Sprintf(", from the %d largest clusters", len(result.Rows))
	}
	return fmt.Sprintf(" It shows %d of the %s items%s.", n, count(l.Labelled()), from)
}

// rowNames writes the ids of the rows that fill a box, if they have room to be read.
func (f *Figure) rowNames(b box, ids []string) {
	const smallest = 8.5
	step := b.Height / float64(len(ids))
	style := figure.Style{Size: min(step, 10), Color: figure.Grey, Anchor: 1}
	if style.Size < smallest {
		return
	}
	for i, id := range figure.ShortenAll(ids, style.Size, b.Width-2) {
		f.name(at(b.X+b.Width, b.Y+(float64(i)+0.5)*step), id, ids[i], style)
	}
}

// clusterBar paints each stretch of the heat map's items that share a cluster.
func (l *level) clusterBar(f *Figure, b box) {
	clusters := l.GetHeatMap().GetItems().GetClusters()
	step := b.Width / float64(len(clusters))
	for lo, hi := range stretches(clusters) {
		f.labelled(area(b.X+float64(lo)*step, b.Y, float64(hi-lo)*step, b.Height), l.colour(clusters[lo]), clusterName(clusters[lo]))
	}
}

func clusterName(cluster int32) string {
	if cluster == 0 {
		return "no cluster"
	}
	return fmt.Sprint(cluster)
}

// isFaint reports whether pairs of one cluster were mostly apart.
func isFaint(heat *concordv1.HeatMap) bool {
	clusters := heat.GetItems().GetClusters()
	sum, pairs := 0, 0
	for lo, hi := range stretches(clusters) {
		for row := lo; row < hi; row++ {
			for _, level := range heat.GetConsensus()[row*len(clusters):][lo:row] {
				sum, pairs = sum+int(level), pairs+1
			}
		}
	}
	return sum < pairs*255/3
}

// stretches yields the bounds of each run of items that share a cluster.
func stretches(clusters []int32) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < len(clusters); lo = hi {
			for hi < len(clusters) && clusters[hi] == clusters[lo] {
				hi++
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}

// dendrogram draws a tree of heights from 0 to 1, whose leaves stand in order along the bottom.
func (f *Figure) dendrogram(b box, tree *concordv1.Merges, stretch func(float64) float64) {
	leaves := len(tree.GetHeights()) + 1
	nodes := make([]point, leaves, 2*leaves)
	for i := range nodes {
		nodes[i] = at(b.X+(float64(i)+0.5)*b.Width/float64(leaves), b.Y+b.Height)
	}
	for i, height := range tree.GetHeights() {
		l, r := nodes[tree.GetLeft()[i]], nodes[tree.GetRight()[i]]
		top := min(b.Y+stretch(max(1-height, 0))*b.Height, l.Y, r.Y)
		if max(l.Y, r.Y)-top > 0.3 || math.Abs(l.X-r.X) > 2 { // or it could not be seen
			f.Line(0.6, figure.Grey, l, at(l.X, top), at(r.X, top), r)
		}
		share := 1 / float64(tree.GetSizes()[i]) // of the leaves on the left, to centre the node over them all
		if merge := int(tree.GetLeft()[i]) - leaves; merge >= 0 {
			share *= float64(tree.GetSizes()[merge])
		}
		nodes = append(nodes, at(r.X+share*(l.X-r.X), top))
	}
}
