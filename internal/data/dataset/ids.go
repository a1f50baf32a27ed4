package dataset

import "strconv"

// MereRowNumbers reports whether ids, which are 1, 2, …, were made up for a file that had none, so that
// they cannot be paired with the other ids of as many rows. They are real if the others are the same
// numbers, or mostly the same and shuffled. Others that count from 0, or ascend with gaps, are in row order.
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
			shared, last, shuffled = shared+1, number, shuffled || number < last
		}
	}
	return shared < len(ids) && (!shuffled || 2*shared <= len(ids))
}
