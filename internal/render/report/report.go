// Package report draws a job's view as one self-contained page, and as figures.
package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/render/figure"
	"github.com/concord/concord/internal/render/output"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Job is a finished job, as a report shows it.
type Job struct {
	Name string // of its data
	// Command repeats the job with other values for some flags, given in pairs. It returns "" if it is not known.
	Command func(changes ...string) string
	Files   []string // that hold its outputs
	Version string
	Spec    *concordv1.JobSpec
	Summary proto.Message // of its own kind
	View    *concordv1.View
}

// described is a summary that says what the clusters are.
type described interface {
	GetDescriptions() []*concordv1.Description
	GetAssociations() []*concordv1.Association
}

// Figure is one of a report's figures.
type Figure struct {
	*figure.Figure
	Name    string // fit for a file
	Caption string
}

// Report is a job, ready to draw.
type Report struct {
	Job
	Levels []*level // by rising k
	Result *level
	x, y   figure.Axis // of the map
}

// Of returns the report of a job, given the bytes of its output "view" and a Job's Command.
func Of(job *concordv1.Job, encodedView []byte, command func(changes ...string) string) (*Report, error) {
	view := &concordv1.View{}
	if err := proto.Unmarshal(encodedView, view); err != nil {
		return nil, err
	}
	return New(Job{
		Name: job.GetDisplayName(), Command: command, Version: wire.Release(),
		Files: each(job.GetOutputs(), func(info *concordv1.OutputInfo) string { return output.FileName(info.GetName()) }),
		Spec:  job.GetSpec(), Summary: wire.KindOf(job.GetSummary()), View: view,
	}), nil
}

// New arranges a job's levels.
func New(job Job) *Report {
	m := job.View.GetMap()
	r := &Report{Job: job, x: axisOver(m.GetXLabel(), m.GetX()), y: axisOver(m.GetYLabel(), m.GetY())}
	for _, v := range append([]*concordv1.View{job.View}, job.View.GetLevels()...) {
		r.Levels = append(r.Levels, newLevel(r, v))
	}
	r.Result = r.Levels[0]
	if s, ok := job.Summary.(described); ok {
		r.Result.describe(s.GetDescriptions())
	}
	slices.SortStableFunc(r.Levels, func(a, b *level) int { return int(a.GetK() - b.GetK()) })
	r.colourLevels()
	return r
}

// Figures returns every figure of the result for which the job has the facts.
func (r *Report) Figures() []*Figure {
	l := r.Result
	all := []*Figure{l.Consensus(), r.itemMap(len(r.View.GetMap().GetX())), l.Markers(wide), l.profiles(), l.Certainty(), r.Nesting(), r.Tracking()}
	return slices.DeleteFunc(slices.Concat(all, r.Evidence(), l.AnnotationFigures()), func(f *Figure) bool { return f == nil })
}

// count writes a number with commas between its thousands.
func count[T int | int32](n T) string { return humanize.Comma(int64(n)) }

// percent never rounds a share to none or all.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.005:
		return "under 1%"
	case share < 1 && share >= 0.995:
		return "over 99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// twoPlaces never writes −0.00.
func twoPlaces(v float64) string { return fmt.Sprintf("%.2f", math.Round(100*v)/100+0) }

func each[From, To any](list []From, get func(From) To) []To {
	values := make([]To, len(list))
	for i, element := range list {
		values[i] = get(element)
	}
	return values
}
