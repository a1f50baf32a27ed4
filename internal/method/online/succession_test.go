package online

import (
	"slices"
	"strings"
	"testing"
)

// compare takes the labels of rows in order of arrival, each standing for 20. A capital is an outlier.
func compare(before, after string) Comparison {
	c := Comparison{Items: 1000, Span: 1000}
	for i := range before {
		for range 20 {
			c.Old, c.New = append(c.Old, int32(strings.ToLower(before)[i]-'a')), append(c.New, int32(after[i]-'a'))
			c.Novel = append(c.Novel, before[i] < 'a')
		}
	}
	c.K = int(slices.Max(c.New)) + 1
	return c
}

func TestClustersKeepTheirIDsAndReportWhatHappened(t *testing.T) {
	parent := &Lineage{Clusters: []Cluster{{ID: 2, Rows: 80}, {ID: 5, Rows: 80}, {ID: 7, Rows: 80}}, Rows: 240, LastID: 8}
	for _, c := range []struct {
		name, before, after string
		ids                 []int32
		events              []Event
	}{
		{"renamed", "abcabcabcabc", "cabcabcabcab", []int32{5, 7, 2}, nil},
		{"born far away", "abcabcabcAAA", "abcabcabcddd", []int32{2, 5, 7, 9}, []Event{{Born, 9, 0}}},
		{"born, and once too small to count", "abcabcabcaba", "abcabcabcdbd", []int32{2, 5, 7, 9}, []Event{{Born, 9, 0}}},
		{"split", "aabcaabcaabcabc", "dabcdabcdabcabc", []int32{2, 5, 7, 9}, []Event{{Split, 9, 2}}},
		{"merged", "abcbabcbabcb", "abbbabbbabbb", []int32{2, 5}, []Event{{Merged, 7, 5}}},
		{"gone", "abababababab", "abababababab", []int32{2, 5}, []Event{{Gone, 7, 0}}},
		{"nearly gone", "cabababababab", "babababababab", []int32{2, 5}, []Event{{Gone, 7, 0}}},
		{"replaced", "abCabCabCabC", "abcabcabcabc", []int32{2, 5, 9}, []Event{{Born, 9, 0}, {Gone, 7, 0}}},
		{"moved far", "abcabCabCabC", "abcabcabcabc", []int32{2, 5, 7}, []Event{{Drift, 7, 0}}},
	} {
		s := parent.Succeed(compare(c.before, c.after))
		if !slices.Equal(s.IDs(), c.ids) || !slices.Equal(s.Events, c.events) {
			t.Errorf("%s: ids %v and events %v, want %v and %v", c.name, s.IDs(), s.Events, c.ids, c.events)
		}
	}
}

func TestFirstClustersCountFromTheLargest(t *testing.T) {
	s := new(Lineage).Succeed(Comparison{Old: slices.Repeat([]int32{-1}, 6), New: []int32{3, 0, 2, 2, -1, 2}, K: 4})
	if want := []int32{3, 0, 1, 2}; !slices.Equal(s.IDs(), want) || s.Rows != 5 {
		t.Errorf("ids %v of %d rows, want %v of 5", s.IDs(), s.Rows, want)
	}
}

func TestDriftIsReportedOnceInASpan(t *testing.T) {
	lineage, c := Lineage{Clusters: []Cluster{{ID: 1}, {ID: 2}}, LastID: 2}, compare("abab", "abab")
	c.Moved = []bool{false, true}
	var reported []int64
	for c.Items = 1000; c.Items <= 2500; c.Items += 250 {
		s := lineage.Succeed(c)
		if lineage = s.Lineage; slices.Equal(s.Events, []Event{{Drift, 2, 0}}) {
			reported = append(reported, c.Items)
		}
	}
	if want := []int64{1000, 2000}; !slices.Equal(reported, want) {
		t.Errorf("reported at %v, want %v", reported, want)
	}
}
