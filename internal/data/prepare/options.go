// Package prepare turns a table as read into points to cluster: it chooses the
// feature columns, then fills, normalises, scales and projects them.
package prepare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// The values of the options that name a method.
const (
	Auto = "auto"
	None = "none"
	Off  = "off"

	Fill   = "fill"
	Drop   = "drop"
	Refuse = "error"
	// Pairwise leaves the gaps for a metric to pass over. Only LoadGapped takes it.
	Pairwise = "pairwise"

	Log   = "log"
	Terms = "terms"

	Standard = "standard"
	Robust   = "robust"

	Euclidean   = "euclidean"
	Cosine      = "cosine"
	Correlation = "correlation"
)

// Options says how a table becomes features. Columns are given by name, or by
// number from 1. An empty option takes the default of Fit or of Load.
type Options struct {
	Input       string
	Columns     []string
	Drop        []string
	Categorical []string
	Weights     string
	Batch       string
	Missing     string
	Scale       string
	PCA         string
	Normalize   string
	TopVariable int
	// Metric, if cosine or correlation, gives rows unit length, so that their
	// squared Euclidean distance is twice the distance asked for.
	Metric string
	// Clusters is the most clusters sought, if known. Many need more components.
	Clusters int
	// MayRotate lets a few very wide rows be rotated even if PCA is off, as only their distances matter.
	MayRotate bool
	// Doubt lets the values, and not only the headers, decide which columns are features.
	Doubt bool
}

// Check refuses options that are wrong whatever the data is.
func (o Options) Check() error {
	for _, option := range []struct {
		name, value string
		allowed     []string
	}{
		{"input", o.Input, []string{dataset.Observations, dataset.Distances, dataset.Similarities}},
		{"missing", o.Missing, []string{Fill, Drop, Refuse, Pairwise}},
		{"scale", o.Scale, []string{Auto, None, Standard, Robust}},
		{"normalize", o.Normalize, []string{Auto, None, dataset.Counts, Log, Terms}},
		{"metric", o.Metric, []string{Euclidean, Cosine, Correlation}},
	} {
		if option.value != "" && !slices.Contains(option.allowed, option.value) {
			return fault.Invalidf("--%s must be one of %s, not %q", option.name, strings.Join(option.allowed, ", "), option.value)
		}
	}
	if o.PCA != "" && o.PCA != Auto && o.PCA != Off && o.Components() < 1 {
		return fault.Invalidf("--pca must be auto, off or a number of components from 1, not %q", o.PCA)
	}
	if o.Components() > maxComponents {
		return fault.TooLargef("--pca %s is over the limit of %d components; --pca off keeps every feature", o.PCA, maxComponents)
	}
	if o.TopVariable < 0 {
		return fault.Invalidf("--top-variable must be at least 1, not %d", o.TopVariable)
	}
	return nil
}

const maxComponents = 1024

// Components returns the number of components asked for, or 0.
func (o Options) Components() int {
	n, _ := strconv.Atoi(o.PCA) // 0 for a word
	return n
}

// KeepsZeros reports whether Load is sure to leave a sparse table without gaps sparse.
func (o Options) KeepsZeros() bool {
	return cmp.Or(o.Scale, None) == None && cmp.Or(o.PCA, Off) == Off && len(o.Categorical) == 0
}

// Or gives the empty options the values that they have in defaults.
func (o Options) Or(defaults Options) Options {
	o.Missing = cmp.Or(o.Missing, defaults.Missing)
	o.Scale = cmp.Or(o.Scale, defaults.Scale)
	o.PCA = cmp.Or(o.PCA, defaults.PCA)
	o.Normalize = cmp.Or(o.Normalize, defaults.Normalize)
	o.Doubt = o.Doubt || defaults.Doubt
	if o.Metric == Euclidean {
		o.Metric = ""
	}
	return o
}

// Holds returns what a table is taken for: observations, distances or similarities.
func (o Options) Holds(schema *dataset.Schema) string {
	if holds := cmp.Or(o.Input, schema.Holds); holds == dataset.Distances || holds == dataset.Similarities {
		return holds
	}
	return dataset.Observations
}
