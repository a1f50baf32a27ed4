package output

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// NPY writes NumPy's format: numbers in their own shape, merges as SciPy's Z, and
// labels as a vector of clusters.
type NPY struct {
	To      io.Writer
	started bool
	// The header holds the length, which merges and labels do not announce.
	merges   []float64
	clusters []int32
}

// Encode implements Encoder.
func (n *NPY) Encode(_ context.Context, chunk *concordv1.ResultChunk) error {
	switch content := chunk.GetContent().(type) {
	case *concordv1.ResultChunk_Numbers:
		if len(content.Numbers.GetIds()) > 0 { // which the format has no place for
			return nil
		}
		if singles := content.Numbers.GetFloat32S(); len(singles) > 0 {
			return n.write("<f4", singles, content.Numbers.GetShape()...)
		}
		return n.write("<f8", content.Numbers.GetFloat64S(), content.Numbers.GetShape()...)
	case *concordv1.ResultChunk_Merges:
		m := content.Merges
		for i, height := range m.GetHeights() {
			n.merges = append(n.merges, float64(m.GetLeft()[i]), float64(m.GetRight()[i]), height, float64(m.GetSizes()[i]))
		}
	case *concordv1.ResultChunk_Labels:
		n.clusters = append(n.clusters, content.Labels.GetClusters()...)
	default:
		return fault.Invalidf("this result is not made of numbers, so it cannot be written as .npy")
	}
	return nil
}

// Finish implements Encoder.
func (n *NPY) Finish() error {
	switch {
	case n.merges != nil:
		return n.write("<f8", packed.Bytes(n.merges), int64(len(n.merges)/4), 4)
	case n.clusters != nil:
		return n.write("<i4", packed.Bytes(n.clusters), int64(len(n.clusters)))
	default:
		return n.write("<f8", nil, 0)
	}
}

// write appends cells, after the header if they are the first.
func (n *NPY) write(kind string, cells []byte, shape ...int64) error {
	if !n.started {
		n.started = true
		header := npyHeader(kind, shape)
		if file, ok := n.To.(*os.File); ok {
			reserve(file, int64(len(header))+cellBytes(kind, shape))
		}
		if _, err := n.To.Write(header); err != nil {
			return err
		}
	}
	_, err := n.To.Write(cells)
	return err
}

// cellBytes returns the size of an array whose kind ends with that of a cell.
func cellBytes(kind string, shape []int64) int64 {
	size := int64(kind[len(kind)-1] - '0')
	for _, length := range shape {
		size *= length
	}
	return size
}

func npyHeader(kind string, shape []int64) []byte {
	const magic, size = "\x93NUMPY\x01\x00", 128
	var lengths strings.Builder
	for _, length := range shape {
		fmt.Fprintf(&lengths, "%d,", length)
	}
	header := binary.LittleEndian.AppendUint16([]byte(magic), uint16(size-len(magic)-2))
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", kind, lengths.String())
	return fmt.Appendf(header, "%-*s\n", size-len(header)-1, fields)
}

// Guarded implements Encoder.
func (*NPY) Guarded() int { return 0 }
