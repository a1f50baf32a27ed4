package delimited_test

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/testenv/must"
)

// arrivals gives one task to each Read, and fails the test if asked for more than has arrived.
type arrivals struct {
	t      *testing.T
	pieces []string
}

func (a *arrivals) Read(p []byte) (int, error) {
	if len(a.pieces) == 0 {
		a.t.Fatal("the reader waited for more input")
	}
	n := copy(p, a.pieces[0])
	a.pieces = a.pieces[1:]
	return n, nil
}

func TestLiveRowsComeAsTheyArrive(t *testing.T) {
	for name, pieces := range map[string][][]string{
		"header":       {{"x,", "y\n", "0,5\n1,"}, {"5\n"}, {"2", ",5\r\n"}},
		"no header":    {{"0,5\n"}, {"\n", "1,5\n"}, {"2,5\n"}},
		"ids":          {{"id\tx\ty\na\t0\t5\n"}, {"b\t1\t5\n"}, {"c\t2\t5\n"}},
		"JSON objects": {{"{", `"x":0,"y":5}` + "\n"}, {`{"y":5,`, `"x":1}` + "\n"}, {`{"x":2,"y":5}` + "\n"}},
		"JSON vectors": {{"[0,5]\n"}, {"[1,5]\n"}, {"[2,5]\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			pipe := &arrivals{t, pieces[0]}
			opened := must.Get(table.Open([]string{"-"}, table.Options{Live: true, Stdin: pipe}))
			for i := range pieces {
				if i > 0 {
					pipe.pieces = pieces[i]
				}
				if c, err := opened.Next(); err != nil || fmt.Sprint(c.Float64) != "["+strconv.Itoa(i)+" 5]" {
					t.Fatalf("row %d came as %v, %v", i, c, err)
				}
			}
		})
	}
}

func TestLiveRowsBeforeABadOneAreKept(t *testing.T) {
	opened := must.Get(table.Open([]string{"-"}, table.Options{Live: true, Stdin: &arrivals{t, []string{"id,x,y\na,1,2\nb,3,4\nc,5,oops\n"}}}))
	if c, err := opened.Next(); err != nil || fmt.Sprint(c.IDs, c.Float64) != "[a b] [1 2 3 4]" {
		t.Errorf("got %v, %v", c, err)
	}
	if _, err := opened.Next(); !fault.IsInput(err) {
		t.Errorf("got %v after the good rows", err)
	}
}

// Each outcome is a chunk's numbers, or a bad row. The reader must report a row without waiting for the next.
func TestLiveRowsComeInBatchesAroundBadOnes(t *testing.T) {
	for name, c := range map[string]struct {
		pieces []string
		skip   bool
		want   []string
	}{
		"CSV":                          {[]string{"x,y\n1,2\n3,4\n5\n6,7\n", "8,oops\n"}, true, []string{"[1 2 3 4]", "bad 5", "[6 7]", "bad 8,oops"}},
		"JSON":                         {[]string{"[1,2]\n[3,4]\n[5]\n[6,7]\n", "[8,\n"}, true, []string{"[1 2 3 4]", "bad [5]", "[6 7]", "bad [8,"}},
		"JSON that stops at a bad row": {[]string{"[1,2]\n[3,4]\n[5]\n[6,7]\n"}, false, []string{"[1 2 3 4]", "refused"}},
	} {
		opened := must.Get(table.Open([]string{"-"}, table.Options{Live: true, SkipBadRows: c.skip, Stdin: &arrivals{t, c.pieces}}))
		for _, want := range c.want {
			chunk, err := opened.Next()
			got := fmt.Sprint(err)
			if bad, ok := errors.AsType[*dataset.BadRow](err); ok {
				got = "bad " + bad.Text
			} else if fault.IsInput(err) {
				got = "refused"
			} else if err == nil {
				got = fmt.Sprint(chunk.Float64)
			}
			if got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}
