package prepare

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestGenesAreToldFromOtherIDs(t *testing.T) {
	for ids, want := range map[string]bool{
		"ENSG00000141510.17 ENSMUSG00000059552 spike":  true,
		"1007_s_at 1053_at AFFX-BioB-5_at":             true,
		"gene1 Gene_2 gene3":                           true,
		"A1BG A2M ABCA1 ADAM10 ALDH2 ANKRD1 APOE":      true,
		"Xkr4 Mrpl15 Atp6v1h Rpl7 Tmem70 Sox17":        true,
		"TCGA-A1-A0SB GSM1234 AAACCTGAGAAGGCCT-1 P01":  false,
		"SLC1 SLC2 SLC3 SLC4 ATP1 CDK1":                false, // codes of places, say
		"general1 generator2 chat_at_noon ENSIGN cg12": false,
	} {
		if got := areGenes(strings.Fields(ids)); got != want {
			t.Errorf("%s: got %v", ids, got)
		}
	}
}

func TestATableOfGenesLooksTransposed(t *testing.T) {
	for _, c := range []struct {
		rows, columns, chunkRows int
		id, header               string
		want                     bool
	}{
		{300, 6, 1000, "ENSG%011d", "", true},
		{300, 6, 7, "ENSG%011d", "", true},
		{300, 6, 1000, "%d", "Gene ID", true},
		{300, 6, 1000, "customer%d", "id", false},
		{300, 150, 1000, "ENSG%011d", "", false},
		{50, 6, 1000, "ENSG%011d", "", false},
	} {
		s := sheet{numbers: normals(c.rows, slices.Repeat([]float64{0, 1}, c.columns)...)}
		for row := range c.rows {
			s.ids = append(s.ids, fmt.Sprintf(c.id, row))
		}
		source := s.stored(double, c.chunkRows)
		source.Schema.IDName = c.header
		fitted, err := Fit(t.Context(), source, Options{}, 1000, 1)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(strings.Join(fitted.Report.Warnings, ""), "looks transposed"); got != c.want {
			t.Errorf("%+v: the warnings are %q", c, fitted.Report.Warnings)
		}
	}
}

func TestWhatToTryFitsTheTable(t *testing.T) {
	for _, c := range []struct {
		items, features int
		want            []string
	}{
		{5000, 2, nil},
		{5000, 12, []string{"--columns"}},
		{40, 20000, []string{"--top-variable", "--transpose", "add items"}},
	} {
		text := (&Report{Items: c.items, Distinct: c.items, Features: c.features}).WhatToTry()
		for _, advice := range []string{"--columns", "--top-variable", "--transpose", "add items"} {
			if strings.Contains(text, advice) != slices.Contains(c.want, advice) {
				t.Errorf("%d × %d: %s", c.items, c.features, text)
			}
		}
	}
}
