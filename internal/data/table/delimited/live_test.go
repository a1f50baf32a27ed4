package delimited_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table"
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
			opened, err := table.Open([]string{"-"}, table.Options{Live: true, Stdin: pipe})
			if err != nil {
				t.Fatal(err)
			}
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
	opened, err := table.Open([]string{"-"}, table.Options{Live: true, Stdin: &arrivals{t, []string{"id,x,y\na,1,2\nb,3,4\nc,5,oops\n"}}})
	if err != nil {
		t.Fatal(err)
	}
	if c, err := opened.Next(); err != nil || fmt.Sprint(c.IDs, c.Float64) != "[a b] [1 2 3 4]" {
		t.Errorf("got %v, %v", c, err)
	}
	if _, err := opened.Next(); !fault.IsInput(err) {
		t.Errorf("got %v after the good rows", err)
	}
}
