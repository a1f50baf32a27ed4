package wire

import (
	"github.com/concord/concord/internal/num/hierarchy"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// EncodeMerges returns the message for consecutive merges of a tree.
func EncodeMerges(merges []hierarchy.Merge) *concordv1.Merges {
	m := &concordv1.Merges{}
	for _, merge := range merges {
		m.Left, m.Right = append(m.Left, int32(merge.Left)), append(m.Right, int32(merge.Right))
		m.Heights, m.Sizes = append(m.Heights, merge.Height), append(m.Sizes, int32(merge.Size))
	}
	return m
}
