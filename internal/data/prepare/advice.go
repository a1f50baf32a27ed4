package prepare

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A table looks transposed if it has this many rows, and this many for each feature, and its first ids are genes.
const (
	minGeneRows       = 200
	minRowsPerFeature = 3
	maxIDsRead        = 2000
	minGeneFamilies   = 4
)

var (
	geneHeader = regexp.MustCompile(`(?i)^(genes?|probe(set)?|transcript|ensembl)([ _.]?(id|name|symbol))?$`)
	// Ensembl, RefSeq, Affymetrix, Illumina, FlyBase, WormBase and TAIR ids, and genes that are only numbered.
	geneAccession = regexp.MustCompile(`^(ENS[A-Z]{0,4}[GT]\d{11}|[NX][MR]_\d{6}|\S+_at$|ILMN_\d|cg\d{8}$|FBgn\d|WBGene\d|AT\dG\d{5}|(?i:gene)[ _.-]?\d+$)`)
	// Large families of gene symbols, from all over the alphabet, as a table may be sorted. Each is a group.
	geneFamily = regexp.MustCompile(`(?i)^(?:(ABC[A-G])|(ADAM(?:TS)?)|(ALDH)|(ANKRD)|(ARHG(?:AP|EF))|(ATP)|(C\d+orf)|(CCDC)|(CDK)|(CXCL)|(CYP)|(DDX)|(EIF)|` +
		`(FBXO)|(KRT)|(LINC)|(LRRC)|(MRP[LS])|(NDUF[ABS])|(PSM[A-D])|(RP[LS])|(SLC)|(TMEM)|(TRIM)|(ZNF|ZFP))\d`)
)

// doubtOrientation warns if the rows look like genes, which are usually the features.
func (f *fitter) doubtOrientation(ctx context.Context) error {
	rows := f.report.Items
	if !f.options.Doubt || rows < max(minGeneRows, minRowsPerFeature*f.report.Features) {
		return nil
	}
	var ids []string
	for i := 0; i < f.source.Chunks() && len(ids) < maxIDsRead; i++ {
		chunk, err := f.source.Chunk(ctx, i)
		if err != nil || len(chunk.IDs) == 0 {
			return err
		}
		ids = append(ids, chunk.IDs[:min(len(chunk.IDs), maxIDsRead-len(ids))]...)
	}
	if geneHeader.MatchString(f.source.Schema.IDName) || areGenes(ids) {
		f.report.warnf("the table looks transposed: its %d rows have ids such as %.40q, so genes are being clustered; to cluster its %d columns, swap rows and columns with --transpose (in Python, data.T)",
			rows, ids[0], f.report.Features)
	}
	return nil
}

// areGenes reports whether most ids are accessions, or some are symbols of several gene families.
func areGenes(ids []string) bool {
	accessions, families := 0, map[int]bool{}
	for _, id := range ids {
		if geneAccession.MatchString(id) {
			accessions++
		} else if groups := geneFamily.FindStringSubmatch(id); groups != nil {
			families[slices.IndexFunc(groups[1:], func(group string) bool { return group != "" })] = true
		}
	}
	return 2*accessions > len(ids) || len(families) >= minGeneFamilies
}

// WhatToTry says what may bring out clusters in a table in which none were found.
func (r *Report) WhatToTry() string {
	const manyFeatures, fewItems = 200, 100
	tries := []string{"check with `concord inspect` that the right columns are the features"}
	switch {
	case r.Features >= manyFeatures:
		tries = append(tries, "keep fewer features with --top-variable N, as many that are only noise can hide clusters")
	case r.Features > 2:
		tries = append(tries, "name only the columns that matter with --columns, as unrelated ones can hide clusters")
	}
	if r.Features > r.Items {
		tries = append(tries, "add --transpose if the columns are the items")
	}
	if r.Distinct < fewItems {
		tries = append(tries, fmt.Sprintf("add items, as %d show only clusters that lie far apart", r.Distinct))
	}
	return "the data shows no structure, so try this next: " + strings.Join(tries, "; ")
}
