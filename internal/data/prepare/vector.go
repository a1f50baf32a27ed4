package prepare

// besideVector returns the few Numbers, if any, that stand beside a vector and are no part
// of it: whole numbers among fractions, and larger values under a name outside its series.
func (v *summary) besideVector(columns []Column) []Column {
	if len(columns) <= minVectorLength {
		return nil
	}
	few := len(columns) / (vectorPerOther + 1)
	fractional := countOf(v.columns, func(c columnSummary) bool { return 2*int(c.fractions) > v.rows })
	amongFractions := fractional >= len(columns)-few

	inSeries, seriesSize := seriesOf(columns, few), 0.0
	for j, in := range inSeries {
		if in {
			seriesSize = max(seriesSize, v.columns[j].size)
		}
	}
	var others []Column
	for j, c := range v.columns {
		whole := amongFractions && c.fractions == 0 && c.set > 0
		foreign := inSeries != nil && !inSeries[j] && c.size > foreignSize*seriesSize
		if whole || foreign {
			others = append(others, columns[j])
		}
	}
	if len(others) > few {
		return nil
	}
	return others
}

// seriesOf marks the columns whose names differ only in their numbering, if all but a few do.
func seriesOf(columns []Column, few int) []bool {
	counts := map[string]int{}
	stems := make([]string, len(columns))
	commonest := ""
	for j, column := range columns {
		stems[j] = stem(column.Name)
		counts[stems[j]]++
		if counts[stems[j]] > counts[commonest] {
			commonest = stems[j]
		}
		if j+1-counts[commonest] > few {
			return nil
		}
	}
	in := make([]bool, len(columns))
	for j := range in {
		in[j] = stems[j] == commonest
	}
	return in
}
