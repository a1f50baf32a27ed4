package dataset

import "strconv"

// MereRowNumbers reports whether ids are 1, 2, …, n and only number the rows, judged by another table's n ids. They do
// if the others include "0", or are not all among 1 to n, unless over half are among them and out of order.
func MereRowNumbers(ids, others []string) bool {
	if len(ids) != len(others) {
		return false
	}
	for row, id := range ids {
		if id != strconv.Itoa(row+1) {
			return false
		}
	}
	shared, last, shuffled := 0, 0, false
	for _, id := range others {
		if id == "0" {
			return true
		}
		if number, err := strconv.Atoi(id); err == nil && number > 0 && number <= len(ids) && id == ids[number-1] {
			shared++
			shuffled = shuffled || number < last
			last = number
		}
	}
	return shared < len(ids) && (!shuffled || 2*shared <= len(ids))
}
