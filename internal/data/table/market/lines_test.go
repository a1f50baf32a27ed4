package market

import (
	"fmt"
	"strings"
	"testing"

	"github.com/concord/concord/internal/data/table/scan"
)

// FuzzMarketLines checks the quick way to read an entry against the plain one.
func FuzzMarketLines(f *testing.F) {
	for _, line := range []string{"1 2 3", "12345678 7 87654321", "123456789 1 1", "1 2 123456789", "1 2 -0.5e3\r", "1 2 1e39", "1 2 ", "1  2 3", "1 2 3 4", "1 0 1", "1\xff2 3"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		m := &matrixHeader{rows: scan.MaxRows, cols: scan.MaxRows}
		quick, err := m.parse(line+strings.Repeat("\n", 40), 1, true)
		plain, plainErr := m.parse(" "+strings.ReplaceAll(line, "\n", "\n ")+strings.Repeat("\n", 40), 1, true)
		if (err == nil) != (plainErr == nil) || fmt.Sprint(quick) != fmt.Sprint(plain) {
			t.Fatalf("got %v (%v), want %v (%v)", quick, err, plain, plainErr)
		}
	})
}
