package delimited

import (
	"testing"

	"github.com/concord/concord/internal/data/table/scan"
)

// FuzzCut checks that text is cut only where the parser ends a record, and plainCell against cell.
func FuzzCut(f *testing.F) {
	f.Add("a,\"b\n\"\"c\",d\n5\" x, \"y\n\" z\n\"open\n", uint8(20), false)
	f.Add("\"a, b\",c\n", uint8(9), false)
	f.Fuzz(func(t *testing.T, text string, arrived uint8, blanks bool) {
		d := Dialect{Delimiter: ','}
		if blanks {
			d.Delimiter = ' '
		}
		if plain, end := d.plainCell(text, 0); end > 0 {
			if cell, next, _ := d.Cell(text, 0); scan.CleanText(cell) != plain || next != end+1 {
				t.Fatalf("%q is not plainly %q", cell, plain)
			}
		}
		cut, end := d.wholeRecords(text[:min(len(text), int(arrived))]), 0
		for end < cut {
			_, end = d.record(text, end)
		}
		if end != cut {
			t.Fatalf("cut at %d, inside a record that ends at %d", cut, end)
		}
	})
}
