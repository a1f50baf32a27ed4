// Package report draws a job's view as one self-contained page, and as figures.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Job is a finished job, as a report shows it.
type Job struct {
	Name    string // of its data
	Command string // that repeats it, if known
	Version string
	Spec    *concordv1.JobSpec
	Summary proto.Message // of its own kind
	View    *concordv1.View
}

// Figure is one of a report's figures.
type Figure struct {
	*figure.Figure
	Name    string // fit for a file
	Caption string
}

// Report is a job with its figures drawn.
type Report struct {
	job                 Job
	heatMap, itemMap    *Figure
	profiles, certainty *Figure
	annotations         []*Figure
	evidence            []*Figure
}

// New draws the figures for which a job has the facts.
func New(job Job) *Report {
	v := job.View
	r := &Report{job: job, heatMap: heatMap(v), itemMap: itemMap(v), profiles: profiles(v), certainty: certainty(v), evidence: evidence(job)}
	if v.GetK() > 1 {
		for i := range v.GetAnnotations() {
			r.annotations = append(r.annotations, annotation(v, i))
		}
	}
	return r
}

// Figures returns every figure.
func (r *Report) Figures() []*Figure {
	var all []*Figure
	for _, group := range [][]*Figure{{r.heatMap, r.itemMap, r.profiles, r.certainty}, r.evidence, r.annotations} {
		for _, f := range group {
			if f != nil {
				all = append(all, f)
			}
		}
	}
	return all
}

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string

	page = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{"svg": inline, "count": count[int32], "percent": percent, "swatch": swatch}).Parse(pageSource))
	})
)

// WriteHTML writes the page. It has no script, and loads nothing.
func (r *Report) WriteHTML(to io.Writer) error {
	job := r.job
	return page().Execute(to, map[string]any{
		"Job": job, "View": job.View, "Style": template.CSS(style), //nolint:gosec // our own file
		"Verdict": verdictOf(job), "Clusters": clusterRows(job.View), "Doubtful": doubtfulRows(job.View),
		"HeatMap": r.heatMap, "Map": r.itemMap, "Profiles": r.profiles, "Certainty": r.certainty,
		"Annotations": r.annotations, "Evidence": r.evidence,
		"Steps": preparationOf(job.Summary).GetSteps(), "Tables": tablesOf(job.Summary),
		"Facts": factsOf(job.Summary.ProtoReflect(), ""), "Options": optionsOf(job.Spec),
	})
}

func inline(f *Figure) (template.HTML, error) {
	var svg bytes.Buffer
	err := f.Write(&svg, "svg")
	return template.HTML(svg.String()), err //nolint:gosec // a figure escapes its text
}

func swatch(cluster int32) string { return figure.Hex(clusterColor(cluster)) }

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
