package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/scan"
)

func init() {
	register("read/full", csvCase{numbers: 32, decimals: -1}.run)
	register("read/rounded", csvCase{numbers: 32, decimals: 4}.run)
	register("read/named", csvCase{numbers: 32, decimals: 4, texts: 2}.run)
	register("read/quoted", csvCase{numbers: 2, decimals: 4, texts: 10}.run)
	register("read/mtx", func(b *bench) { compareReading(b, b.data("counts-30000"), "SciPy") })
	// These need pyarrow beside the other peers.
	for _, shape := range []string{"columns", "vectors"} {
		register("read/parquet-"+shape, func(b *bench) {
			path := filepath.Join(b.scratch, shape+".parquet")
			defer os.Remove(path)
			b.execute(b.python, readScript, "make", path)
			compareReading(b, path, "pyarrow")
		})
	}
}

var readScript = peerScript("read.py")

// csvCase is 200 MB of quoted texts, of which the first is an id and the others are classes, and then normal numbers.
type csvCase struct {
	texts, numbers int
	decimals       int // -1 for the shortest digits that give the same double
}

func (c csvCase) run(b *bench) {
	path := filepath.Join(b.scratch, "table.csv")
	defer os.Remove(path)
	b.check(c.write(path))
	compareReading(b, path, "pandas")
}

func compareReading(b *bench, path, reader string) {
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
		Seconds, ByRows, Sum float64
		Rows                 int
	}
	b.execute(b.python, readScript, path, strconv.Itoa(max(1, b.times))).decode(b, &peer)
	b.report(ours, reader, cost{seconds: peer.Seconds}, "%s; the peer takes %.2g s to have the numbers by rows too", notes, peer.ByRows)
	b.expect(rows == peer.Rows && math.Abs(sum-peer.Sum) <= 1e-6*math.Abs(sum)+0.1, "read %d rows that sum to %g, and the peer %d and %g", rows, sum, peer.Rows, peer.Sum)
	b.expect(peer.Seconds >= 2*ours.seconds || peer.Seconds < 1, "the lead is under 2×")
}

func (c csvCase) write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	var line []byte
	for row, size := 0, 0; size < 200e6; row, size = row+1, size+len(line) {
		line = line[:0]
		for j := range c.texts {
			if j == 0 {
				line = fmt.Appendf(line, `"item %d",`, row)
			} else {
				line = fmt.Appendf(line, `"class %d, kind %d",`, random.IntN(7*j), j)
			}
		}
		for j := range c.numbers {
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
	ones := slices.Repeat([]float32{1}, 1024)
	b.check(scan.Each(t.Next, func(chunk *dataset.Chunk) error {
		rows += chunk.Rows
		sum += floats.Sum(chunk.Float64)
		if chunk.Sparse != nil {
			chunk.Float32 = chunk.Sparse.Values
		}
		for part := range slices.Chunk(chunk.Float32, 1024) {
			sum += float64(blas32.Dot(blas32.Vector{N: len(part), Inc: 1, Data: part}, blas32.Vector{N: len(part), Inc: 1, Data: ones}))
		}
		return nil
	}))
	return rows, sum
}
