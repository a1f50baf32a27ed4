package blocks_test

import (
	"math"
	"testing"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/tabletest"
)

func TestBlocks(t *testing.T) {
	const byRow, byColumn, sparse = 0, 1, 2
	file, block, six := tabletest.Blocks, tabletest.Block, []float64{1, 2, 3, 4, 5, math.NaN()}
	mixed := file("ntn", "x\x00k\x00y\x00", block(3, byRow, "a\x00\x00c\x00", "é\x00\x00v\x00", six, "", ""))
	sparseOf := func(starts, columns []uint32) string {
		return file("nn", "\x00\x00", block(2, sparse, "", "", []float32{7, 8}, starts, columns))
	}
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"ids and text", mixed, "x k y / a: 1 'é' 2 / : 3 '' 4 / c: 5 'v' NaN"},
		{"two layouts", file("nn", "\x00\x00", block(3, byColumn, "", "", six, "", ""), block(1, byRow, "", "", six[:2], "", "")), "_ _ / 1 4 / 2 5 / 3 NaN / 1 2"},
		{"sparse", sparseOf([]uint32{0, 0, 2}, []uint32{0, 1}), "_ _ / 0 0 / 7 8"},
		{"a column outside", sparseOf([]uint32{0, 0, 2}, []uint32{0, 2}), "!must ascend and stay under 2"},
		{"too few starts", sparseOf([]uint32{0, 2}, []uint32{0, 1}), "!row 1 is damaged"},
		{"no end", mixed[:len(mixed)-8], "!cut short"},
		{"cut in a block", mixed[:len(mixed)-30], "!cut short"},
		{"no rows", file("n", "x\x00"), "!no rows"},
		{"a name short", file("nn", "x\x00"), "!list of columns is damaged"},
		{"a number short", file("nn", "\x00\x00", block(4, byRow, "", "", six, "", "")), "!needs 8 numbers"},
		{"ids that stop", file("n", "\x00", block(1, byRow, "a\x00", "", six[:1], "", ""), block(1, byRow, "", "", six[:1], "", "")), "!every row or none"},
		{"not UTF-8", file("t", "\x00", block(1, byRow, "", "\xff\x00", "", "", "")), "!in UTF-8"},
		{"infinite", file("tn", "k\x00x\x00", block(1, byRow, "", "u\x00", []float64{math.Inf(1)}, "", "")), `!row 1, column 2 ("x"): the value is infinite`},
	})
}
