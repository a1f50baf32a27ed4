package report

import (
	"fmt"
	"image/color"
	"iter"
	"math"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// heatMap draws the consensus under its dendrogram and bars for the clusters and annotations.
func heatMap(v *concordv1.View) *Figure {
	const left, side, treeHeight, barHeight, mostBars = 96, 420, 64, 13, 5
	heat := v.GetHeatMap()
	clusters := heat.GetItems().GetClusters()
	n := len(clusters)
	f := newFigure("consensus", "Consensus heat map", left+side+8, 0)
	step := side / float64(n)
	stretch, stretched := func(share float64) float64 { return share }, isFaint(heat)
	if stretched {
		stretch = math.Sqrt
	}
	f.dendrogram(area(left, 6, side, treeHeight), heat.GetTree(), stretch)

	y := 6.0 + treeHeight + 2
	f.Text(at(left-6, y+barHeight/2), "cluster", rightText)
	f.clusterBar(area(left, y, side, barHeight), clusters)
	annotations := v.GetAnnotations()[:min(len(v.GetAnnotations()), mostBars)]
	for _, a := range annotations {
		y += barHeight + 2
		f.Text(at(left-6, y+barHeight/2), figure.Shorten(a.GetName(), textSize, left-8), rightText)
		palette := paletteOf(len(a.GetLevels())+1, func(i int) color.RGBA { return levelColor(a, i-1) })
		f.Picture(area(left, y, side, barHeight), paint(n, 1, palette, func(x, _ int) uint8 { return uint8(a.GetBar()[x] + 1) }))
	}

	y += barHeight + 4
	shade := func(share float64) color.RGBA { return figure.Ramp(stretch(share)) }
	palette := paletteOf(256, func(i int) color.RGBA { return shade(float64(i) / 255) })
	f.Fill(area(left-0.5, y-0.5, side+1, side+1), figure.Faint)
	f.Picture(area(left, y, side, side), paint(n, n, palette, func(x, y int) uint8 { return heat.GetConsensus()[y*n+x] }))
	for lo, hi := range stretches(clusters) {
		a, b := float64(lo)*step, float64(hi)*step
		f.Line(1.2, clusterColor(clusters[lo]), at(left+a, y+a), at(left+b, y+a), at(left+b, y+b), at(left+a, y+b), at(left+a, y+a))
	}
	if size := min(step, textSize); size >= 6 {
		for i, id := range heat.GetItems().GetIds() {
			f.Text(at(left-6, y+(float64(i)+0.5)*step), figure.Shorten(id, size, left-8), figure.Style{Size: size, Color: figure.Grey, Anchor: 1})
		}
	}

	y += side + 16
	f.scale(left, y, "never together", "always", shade)
	y += 20
	for _, a := range annotations {
		f.Text(at(left-6, y), figure.Shorten(a.GetName(), textSize, left-8), rightText)
		y = f.legend(left, y, side, a.GetLevels(), func(i int) color.RGBA { return levelColor(a, i) })
	}
	f.Height = y
	f.Caption = "How often each pair of items was clustered together. Distinct clusters have nothing between their boxes."
	if stretched {
		f.Caption += " Each run makes many small groups, so a cluster is a chain of overlapping blocks; colours and tree are on a square-root scale to show them."
	}
	if tracks := v.GetTracks(); v.GetK() == 1 && len(tracks) > 0 {
		f.Caption += fmt.Sprintf(" These are the runs for k = %d.", tracks[0].GetK())
	}
	if labelled := v.GetItems() - v.GetUnlabelled(); n < int(labelled) {
		f.Caption += fmt.Sprintf(" It shows %d of the %s items%s.", n, count(labelled), ofLargest(v))
	}
	return f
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

// ofLargest says which clusters are shown, if not all are.
func ofLargest(v *concordv1.View) string {
	if shown := len(v.GetClusters()); shown < int(v.GetK()) {
		return fmt.Sprintf(", from the %d largest clusters", shown)
	}
	return ""
}

// levelColor keeps annotations apart from the clusters' colours; -1 is a missing value.
func levelColor(a *concordv1.AnnotationView, level int) color.RGBA {
	switch {
	case level < 0:
		return figure.White
	case a.GetOrdered():
		return figure.Blend(figure.Faint, figure.Ink, float64(level)/float64(len(a.GetLevels())-1))
	}
	return figure.Muted(level)
}

// clusterBar paints each stretch of items that share a cluster.
func (f *Figure) clusterBar(b box, clusters []int32) {
	step := b.Width / float64(len(clusters))
	for lo, hi := range stretches(clusters) {
		f.labelled(area(b.X+float64(lo)*step, b.Y, float64(hi-lo)*step, b.Height), clusterColor(clusters[lo]), fmt.Sprint(clusters[lo]))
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
		f.Line(0.6, figure.Grey, l, at(l.X, top), at(r.X, top), r)
		share := 1 / float64(tree.GetSizes()[i]) // of the leaves on the left, to centre the node over them all
		if merge := int(tree.GetLeft()[i]) - leaves; merge >= 0 {
			share *= float64(tree.GetSizes()[merge])
		}
		nodes = append(nodes, at(r.X+share*(l.X-r.X), top))
	}
}
