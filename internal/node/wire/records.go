package wire

import concordv1 "github.com/concord/concord/proto/concord/v1"

// RecordRows returns how many cells a column of Records has.
func RecordRows(c *concordv1.RecordColumn) int {
	return len(c.GetTexts()) + len(c.GetIntegers()) + len(c.GetNumbers())
}
