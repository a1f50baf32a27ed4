package marker

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// IsFreeText tells prose and titles from names, codes and categories. Its cells
// have five words on average, or two and are mostly different. Empty cells do not count.
func IsFreeText(cells []string) bool {
	present, words, distinct := 0, 0, map[string]bool{}
	for _, cell := range cells {
		if cell == "" {
			continue
		}
		present++
		distinct[cell] = true
		for field := range strings.FieldsSeq(cell) {
			if strings.ContainsFunc(field, unicode.IsLetter) {
				words++
			}
		}
	}
	return present > 0 && (words >= 5*present || words >= 2*present && 2*len(distinct) > present)
}

// wordsOf yields a text's words in lower case: runs of letters, marks and digits that have a letter.
// A hyphen, an apostrophe or a joiner inside a word is part of it.
func wordsOf(text string) iter.Seq[string] {
	const (
		joiners  = "-'’\u200c\u200d"
		maxBytes = 80
	)
	parts := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune(joiners, r)
	}
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), parts) {
			word = strings.TrimFunc(word, func(r rune) bool { return strings.ContainsRune(joiners, r) })
			if len(word) <= maxBytes && strings.ContainsFunc(word, unicode.IsLetter) && !yield(word) {
				return
			}
		}
	}
}

// corpus is the different words of each item, as places in a vocabulary.
type corpus struct {
	vocabulary []string
	ofItem     [][]int32
}

func newCorpus(columns [][]string) corpus {
	c := corpus{ofItem: make([][]int32, len(columns[0]))}
	places := map[string]int32{}
	var lastItem []int // of each word
	for item := range c.ofItem {
		for _, column := range columns {
			for word := range wordsOf(column[item]) {
				place, known := places[word]
				if !known {
					place, word = int32(len(c.vocabulary)), strings.Clone(word)
					places[word] = place
					c.vocabulary, lastItem = append(c.vocabulary, word), append(lastItem, -1)
				}
				if lastItem[place] != item {
					lastItem[place] = item
					c.ofItem[item] = append(c.ofItem[item], place)
				}
			}
		}
	}
	return c
}

// count returns the weight of those of some items that have each word.
func (c corpus) count(items []int32, weights []float64) []float64 {
	counts := make([]float64, len(c.vocabulary))
	for _, item := range items {
		for _, word := range c.ofItem[item] {
			counts[word] += weights[item]
		}
	}
	return counts
}

// Words returns up to n telling words for each of the groups 0 to K−1, from some columns of text. A word
// counts once for each item. It tells if its share of a group's words is twice its share elsewhere,
// which no language's filler words are, and if its G² is beyond the luck of so large a vocabulary.
func Words(items Items, columns [][]string, n int) [][]string {
	c, weights := newCorpus(columns), items.forTests().Weights
	all := c.count(matrix.Count(len(weights)), weights)
	total, luck := matrix.Sum(all), 2*math.Log(float64(max(len(all), 20)))
	members, telling := numbering.Group(items.Groups, items.K+1), make([][]string, items.K)
	for group := range telling {
		own := c.count(members.Of(group), weights)
		inside := matrix.Sum(own)
		type scored struct {
			word string
			g    float64
		}
		var found []scored
		for word, count := range own {
			elsewhere := max(0, all[word]-count)
			if count < 1.5 || count/inside < 2*elsewhere/(total-inside) {
				continue
			}
			if g := logLikelihoodRatio(count, inside, elsewhere, total-inside); g >= luck {
				found = append(found, scored{c.vocabulary[word], g})
			}
		}
		slices.SortFunc(found, func(a, b scored) int { return cmp.Or(cmp.Compare(b.g, a.g), cmp.Compare(a.word, b.word)) })
		for _, s := range found[:min(len(found), n)] {
			telling[group] = append(telling[group], s.word)
		}
	}
	return telling
}

// logLikelihoodRatio returns G² = 2·Σ observed·log(observed / expected) for a word that
// is a of m words in one text and b of n in another (Dunning 1993; Rayson and Garside 2000).
func logLikelihoodRatio(a, m, b, n float64) float64 {
	share := (a + b) / (m + n)
	g := float64(a * math.Log(a/(m*share)))
	if b > 0 {
		g += float64(b * math.Log(b/(n*share)))
	}
	return 2 * g
}
