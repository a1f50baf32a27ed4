package wire

import (
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// EncodeEnsemble returns the message for an ensemble, without its weights. The two share memory.
func EncodeEnsemble(e *consensus.Ensemble) *nodev1.Ensemble {
	m := &nodev1.Ensemble{Labels: packed.Bytes(e.Labels.Data), Pairwise: e.Pairwise}
	for _, clusters := range e.Clusters {
		m.Clusters = append(m.Clusters, int32(clusters))
	}
	return m
}

// DecodeEnsemble is the inverse of EncodeEnsemble.
func DecodeEnsemble(m *nodev1.Ensemble) *consensus.Ensemble {
	labels, runs := packed.Values[uint16](m.GetLabels()), len(m.GetClusters())
	e := &consensus.Ensemble{Labels: matrix.Dense[uint16]{Rows: len(labels) / runs, Cols: runs, Data: labels}, Pairwise: m.GetPairwise()}
	for _, clusters := range m.GetClusters() {
		e.Clusters = append(e.Clusters, int(clusters))
	}
	return e
}
