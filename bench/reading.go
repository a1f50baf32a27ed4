package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/table"
)

func init() {
	register("read/full", csvCase{decimals: -1}.run)
	register("read/rounded", csvCase{decimals: 4}.run)
	register("read/named", csvCase{decimals: 4, named: true}.run)
}

// csvCase is 200 MB of 32 normal columns, read by us and by pandas.
type csvCase struct {
	decimals int  // -1 for the shortest digits that give the same double
	named    bool // with a quoted id and a quoted class in each row
}

func (c csvCase) run(b *bench) {
	path := filepath.Join(b.scratch, "table.csv")
	defer os.Remove(path)
	b.check(c.write(path))
	ours, rows, sum := cost{seconds: math.Inf(1)}, 0, 0.0
	for range max(1, b.times) {
		start := time.Now()
		rows, sum = readTable(b, path)
		ours.seconds = min(ours.seconds, time.Since(start).Seconds())
	}
	notes := fmt.Sprintf("%d rows; the whole of `inspect` takes %.2g s", rows, b.concord("inspect", path).seconds)
	if b.alone {
		b.report(ours, "", cost{}, "%s", notes)
		return
	}
	var peer struct {
		Seconds, Sum float64
		Rows         int
	}
	b.execute(b.python, filepath.Join("bench", "peers", "read_csv.py"), path, strconv.Itoa(max(1, b.times))).decode(b, &peer)
	b.report(ours, "pandas", cost{seconds: peer.Seconds}, "%s", notes)
	b.expect(rows == peer.Rows && math.Abs(sum-peer.Sum) <= 1e-6*math.Abs(sum), "read %d rows that sum to %g, and the peer %d and %g", rows, sum, peer.Rows, peer.Sum)
	b.expect(peer.Seconds >= 2*ours.seconds, "the lead is under 2×")
}

func (c csvCase) write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	var line []byte
	for row, size := 0, 0; size < 200e6; row, size = row+1, size+len(line) {
		if line = line[:0]; c.named {
			line = fmt.Appendf(line, `"item %d","class %d",`, row, row%7)
		}
		for j := range 32 {
			if row == 0 {
				line = fmt.Appendf(line, "x%d,", j+1)
			} else {
				line = append(strconv.AppendFloat(line, 1+10*random.NormFloat64(), 'f', c.decimals, 64), ',')
			}
		}
		line[len(line)-1] = '\n'
		_, _ = out.Write(line) // Flush reports it
	}
	return errors.Join(out.Flush(), file.Close())
}

// readTable takes every chunk as the command does, and adds up the numbers.
func readTable(b *bench, path string) (rows int, sum float64) {
	t, err := table.Open([]string{path}, table.Options{})
	b.check(err)
	defer t.Close()
	for {
		chunk, err := t.Next()
		if errors.Is(err, io.EOF) {
			return rows, sum
		}
		b.check(err)
		rows += chunk.Rows
		sum += floats.Sum(chunk.Float64)
	}
}
