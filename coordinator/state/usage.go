package state

import (
	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// StoredBytes returns the size of an owner's datasets, models and results. A
// dataset counts once, and for as long as a job keeps it.
func (s *State) StoredBytes(owner string) (size int64) {
	counted := map[string]bool{} // datasets, by the blob of their schema
	var works []*nodev1.Work
	for record := range s.Records() {
		if record.GetOwner() != owner {
			continue
		}
		size += record.GetDataset().GetSize() + record.GetModel().GetSize()
		counted[record.GetDataset().GetStored().GetSchema().GetName()] = true
		works = append(works, record.GetJob().GetWork())
		for _, output := range record.GetJob().GetOutcome().GetOutputs() {
			size += blob.Size(output.GetChunks())
			works = append(works, output.GetDerivation().GetWork())
		}
	}
	for _, work := range works {
		for _, kept := range work.GetDatasets() {
			if name := kept.GetSchema().GetName(); !counted[name] {
				counted[name] = true
				for _, chunk := range kept.GetChunks() {
					size += chunk.GetBlob().GetSize()
				}
			}
		}
	}
	return size
}
