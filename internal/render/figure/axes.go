package figure

import (
	"math"
	"strconv"
)

// Axis is the range that one side of a chart shows.
type Axis struct {
	Label     string
	Low, High float64
	Whole     bool // mark only whole numbers
}

// Ticks returns about n round values within the axis.
func (a Axis) Ticks(n int) []float64 {
	rough := (a.High - a.Low) / float64(n)
	if !(rough > 0) || math.IsInf(rough, 0) {
		return []float64{a.Low}
	}
	step := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{2, 2.5, 2} { // 1, 2, 5, 10
		if 1.5*step < rough {
			step *= factor
		}
	}
	if a.Whole {
		step = max(step, 1)
	}
	var ticks []float64
	for i := range 2*n + 2 {
		if tick := (math.Ceil(a.Low/step)+float64(i))*step + 0; tick <= a.High+step*1e-9 {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// Share returns how far along the axis a value lies.
func (a Axis) Share(value float64) float64 {
	if a.High == a.Low {
		return 0.5
	}
	return (value/2 - a.Low/2) / (a.High/2 - a.Low/2) // halves cannot overflow
}

// TickLabel returns the text of a tick.
func TickLabel(tick float64) string { return strconv.FormatFloat(tick, 'g', 7, 64) }

// Axes draws a grid with labelled axes to the left of and under a box, and
// returns the function that places values in it.
func (f *Figure) Axes(box Box, x, y Axis) func(x, y float64) Point {
	place := func(across, up float64) Point {
		return Point{box.X + x.Share(across)*box.Width, box.Y + (1-y.Share(up))*box.Height}
	}
	right, bottom := box.X+box.Width, box.Y+box.Height
	for _, tick := range x.Ticks(int(box.Width / 55)) {
		at := place(tick, y.Low).X
		f.Line(1, Faint, Point{at, box.Y}, Point{at, bottom})
		f.Text(Point{at, bottom + 12}, TickLabel(tick), Style{Size: 11, Color: Grey, Anchor: 0.5})
	}
	for _, tick := range y.Ticks(int(box.Height / 38)) {
		at := place(x.Low, tick).Y
		f.Line(1, Faint, Point{box.X, at}, Point{right, at})
		f.Text(Point{box.X - 6, at}, TickLabel(tick), Style{Size: 11, Color: Grey, Anchor: 1})
	}
	f.Line(1, Grey, Point{box.X, box.Y}, Point{box.X, bottom}, Point{right, bottom})
	f.Text(Point{box.X + box.Width/2, bottom + 31}, Shorten(x.Label, 12, box.Width), Style{Size: 12, Color: Ink, Anchor: 0.5})
	f.Text(Point{10, box.Y + box.Height/2}, Shorten(y.Label, 12, box.Height), Style{Size: 12, Color: Ink, Anchor: 0.5, Upward: true})
	return place
}
