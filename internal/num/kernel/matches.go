package kernel

// LabelLanes is the number of items in a tile of labels.
const LabelLanes = 128

// Matches counts, for each lane of a tile of labels, the runs in which the lane
// has the given label. The tile lies run by run, and there is at least one run.
func Matches(counts *[LabelLanes]uint16, tile, labels []uint16) {
	matches(counts, tile[:len(labels)*LabelLanes], labels)
}

func matchesGo(counts *[LabelLanes]uint16, tile, labels []uint16) {
	clear(counts[:])
	for run, label := range labels {
		for lane, other := range tile[run*LabelLanes:][:LabelLanes] {
			if other == label {
				counts[lane]++
			}
		}
	}
}
