package dendrogram

import (
	"fmt"
	"image/color"

	"github.com/concord/concord/internal/render/figure"
)

const (
	fontSize    = 11
	rowHeight   = 14
	treeWidth   = 600
	margin      = 28
	widestLabel = 320
)

// Figure draws the layout with its root at the left, and its leaves under the given names.
func (l Layout) Figure(name func(leaf int) string) *figure.Figure {
	axis := figure.Axis{High: l.Tallest}
	if axis.High < 1e-300 {
		axis.High = 1
	}
	at := func(height, place float64) figure.Point {
		return figure.Point{X: margin + treeWidth*(1-axis.Share(height)), Y: margin + rowHeight*(place+1)}
	}
	tips := float64(len(l.Tips))
	f := &figure.Figure{Title: "Dendrogram", Height: 2*margin + rowHeight*tips}
	for _, tick := range axis.Ticks(6) {
		f.Line(1, figure.Faint, at(tick, -1), at(tick, tips-0.5))
		f.Text(at(tick, -1.7), figure.TickLabel(tick), figure.Style{Size: fontSize, Color: figure.Grey, Anchor: 0.5})
	}
	for _, j := range l.Joins {
		for _, b := range []Branch{j.Left, j.Right} {
			f.Line(1, b.colour(), at(j.Height, b.Place), at(b.Height, b.Place))
		}
		f.Line(1, j.colour(), at(j.Height, j.Left.Place), at(j.Height, j.Right.Place))
	}
	for _, tip := range l.Tips {
		label, end := fmt.Sprintf("(%d items)", tip.Size), at(0, tip.Place)
		if tip.Size == 1 {
			label = figure.Shorten(name(tip.Node), fontSize, widestLabel)
		} else {
			f.Line(5, figure.Blend(tip.colour(), figure.White, 0.5), at(tip.Height, tip.Place), end)
		}
		end.X += 6
		f.Text(end, label, figure.Style{Size: fontSize, Color: figure.Ink})
		f.Width = max(f.Width, end.X+figure.TextWidth(label, fontSize)+margin)
	}
	return f
}

func (b Branch) colour() color.RGBA {
	if b.Cluster == 0 {
		return figure.Ink
	}
	return figure.Color(int(b.Cluster) - 1)
}
