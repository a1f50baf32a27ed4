// Package describe is the stage of a job that says what each cluster is. It needs
// only the data, its recipe and the labels, so any job that has those can end with it.
package describe

import (
	"fmt"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The outputs that a job's option `markers` asks for. description.proto lists their columns.
const (
	OutputMarkers   = "markers"
	OutputExemplars = "exemplars"
)

const stage = "describe"

// The most of each thing. docs/markers.md states them.
const (
	briefItems     = 4_000   // for the summary alone
	outputItems    = 20_000  // when the outputs are asked for
	maxMarkerBytes = 1 << 30 // of the items that markers are measured on, as they are stored
	maxMarkerRows  = 5_000_000

	summaryClusters  = 50
	summaryTraits    = 3
	summaryWords     = 8
	summaryMarkers   = 5
	summaryExemplars = 3
	maxExemplars     = 10
	maxAnnotations   = 100
	maxTextColumns   = 8 // of the exemplars
	maxTextBytes     = 2000
)

// Found is what goes into a job's summary.
type Found struct {
	Traits       []*concordv1.Trait
	Descriptions []*concordv1.Description
	Associations []*concordv1.Association
	MarkerSample *int32 // how many items the markers were measured on, unless on all
	Warnings     []string
}

// Clustering is a result to describe.
type Clustering struct {
	K     int
	Width int         // of a prepared row
	Blobs plan.Inputs // with the labels and, unless the data is a matrix of distances, a recipe
}

// Plan describes the clusters of the main dataset in one task, from a sample. With
// markers it also writes the outputs, which it adds to the clustering's blobs.
func Plan(p *plan.Planner, c Clustering, markers bool) (Found, error) {
	inputs := c.Blobs.Only(plan.OutputLabels, plan.BlobRecipe)
	if recipe, ok := c.Blobs[ensemble.BlobTableRecipe]; ok {
		inputs[plan.BlobRecipe] = recipe
	}
	stored, hasFeatures := p.Work.GetDatasets()[plan.Main], inputs[plan.BlobRecipe] != nil
	if c.K < 2 || !hasFeatures && stored.GetTextColumns() == 0 {
		return Found{}, nil
	}
	markers = markers && hasFeatures
	arguments := summaryArguments{Items: briefItems}
	if markers {
		arguments = summaryArguments{Items: outputItems, MarkerItems: min(outputItems, max(1000, int(maxMarkerBytes/rowBytes(stored))))}
	}
	done, err := plan.Run(p, stage, stepSummary.Call(arguments, summaryNeeds(p, c, arguments, inputs)))
	if err != nil {
		return Found{}, err
	}
	found, shape := done.Notes[0].Found, done.Notes[0].Markers
	if !markers {
		return found, nil
	}
	inputs.Add(done.Blobs)
	var featured []int32
	for _, description := range found.Descriptions {
		featured = append(featured, description.GetCluster())
	}
	best, written, err := planMarkers(p, shape, featured, inputs)
	if err != nil {
		return Found{}, err
	}
	for _, description := range found.Descriptions {
		description.Markers = best[description.GetCluster()]
	}
	if shape.Partial {
		found.MarkerSample = new(int32(shape.Items))
	}
	if shape.Clusters < c.K {
		found.Warnings = append(found.Warnings, fmt.Sprintf("the markers cover only the %d largest clusters, as the limit is %d rows", shape.Clusters, maxMarkerRows))
	}
	c.Blobs[OutputMarkers], c.Blobs[OutputExemplars] = written, done.Blobs[OutputExemplars]
	return found, nil
}
