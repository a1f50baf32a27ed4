package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/fusion"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// What the join leaves.
const (
	blobRows         = "rows" // of each table: each item's usable row, or −1
	blobPools        = "pools"
	blobJoinedSchema = "joined schema"
	blobJoined       = "joined"
)

type joinNote struct {
	Items, Incomplete int
	Warnings          []string
	// The joined dataset.
	Numbers, Texts int32
	Chunks         []joinedChunk
	Weights        int // their column, from 1, or 0
}

type joinedChunk struct{ Rows, Precision int32 }

func (n joinNote) dataset(blobs plan.Inputs) *nodev1.StoredDataset {
	stored := &nodev1.StoredDataset{Schema: blobs[blobJoinedSchema][0], NumberColumns: n.Numbers, TextColumns: n.Texts}
	for i, chunk := range n.Chunks {
		stored.Chunks = append(stored.Chunks, &nodev1.StoredChunk{Blob: blobs[blobJoined][i], Rows: chunk.Rows, Precision: chunk.Precision})
	}
	return stored
}

func (s *tablesPlan) join() error {
	var rows, most int64
	for _, table := range s.prepared {
		rows, most = rows+int64(table.Items), max(most, int64(table.Items))
	}
	// An item has a joined point, and parts of it twice more while it takes from donors. There are at most as many items as rows.
	inputs, point := s.inputs(blobPoints, blobItems, plan.BlobRecipe), 4*int64(s.width())
	needs := plan.Needs{Datasets: s.MainData(), Inputs: inputs, Memory: 48<<20 + sizeOf(inputs) + bytesPerID*rows + point*most}
	needs.Extra = point*(3*rows-most) + 4*int64(len(s.roles))*rows
	note, blobs, err := plan.RunOne(s.Planner, "prepare", stepJoin.Call(s.roles, needs))
	s.joined = note
	s.blobs.Add(blobs)
	return err
}

var stepJoin = plan.NewStep("join tables", joinTables)

func joinTables(ctx context.Context, t *plan.Task, roles []string) (note joinNote, err error) {
	tables, items, warnings, err := matchItems(ctx, t, roles)
	if err != nil {
		return note, err
	}
	note.Items, note.Warnings = items.Rows, warnings
	if note.Incomplete, err = settleIncomplete(tables, items, t.Spec().GetPreparation().GetMissing()); err != nil {
		return note, err
	}
	points, pools, err := fusion.Fuse(ctx, tables, t.Spec().GetSeed())
	if err != nil {
		return note, err
	}
	for i, role := range roles {
		if err := t.WriteBytes(ctx, ofTable(blobRows, role), packed.Bytes(tables[i].Rows)); err != nil {
			return note, err
		}
	}
	if err := t.Write(ctx, blobPools, pools); err != nil {
		return note, err
	}
	err = writeJoined(ctx, t, roles, points, items.IDs, &note)
	return note, err
}

// matchItems lists the first table's items, and then those that each later one adds.
func matchItems(ctx context.Context, t *plan.Task, roles []string) (tables []fusion.Table, all input.ItemList, warnings []string, err error) {
	for _, role := range roles {
		var items concordv1.Labels
		if err := t.Read(ctx, t.Input(ofTable(blobItems, role))[0], &items); err != nil {
			return nil, all, nil, err
		}
		own := input.ItemList{What: nameOf(role), Rows: len(items.GetClusters()), IDs: items.GetIds()}
		table := fusion.Table{Name: own.What, Rows: matrix.Count(own.Rows)}
		if role == plan.Main {
			all = input.ItemList{What: "the data", Rows: own.Rows, IDs: own.IDs}
		} else {
			var warning string
			if table.Rows, warning, err = own.Carry(table.Rows, all); err != nil {
				return nil, all, nil, err
			}
			matched := make([]bool, own.Rows)
			for _, row := range table.Rows {
				if row >= 0 {
					matched[row] = true
				}
			}
			for row := range matched {
				if !matched[row] {
					all.Rows, all.IDs, table.Rows = all.Rows+1, append(all.IDs, own.IDs[row]), append(table.Rows, int32(row))
				}
			}
			warnings = append(warnings, warning)
		}
		for item, row := range table.Rows {
			if row >= 0 && items.GetClusters()[row] == 0 {
				table.Rows[item] = -1
			}
		}
		if table.Points, err = readPoints(ctx, t, role, own.Rows); err != nil {
			return nil, all, nil, err
		}
		tables = append(tables, table)
	}
	for i, table := range tables {
		tables[i].Rows = append(table.Rows, slices.Repeat([]int32{-1}, all.Rows-len(table.Rows))...)
	}
	return tables, all, slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" }), nil
}

// settleIncomplete counts the items that some tables have and others lack, and applies the rule for missing values to them.
func settleIncomplete(tables []fusion.Table, items input.ItemList, missing string) (incomplete int, err error) {
	for item := range items.Rows {
		lacking := slices.IndexFunc(tables, func(t fusion.Table) bool { return t.Rows[item] < 0 })
		if lacking < 0 || !slices.ContainsFunc(tables, func(t fusion.Table) bool { return t.Rows[item] >= 0 }) {
			continue
		}
		incomplete++
		switch cmp.Or(missing, prepare.Fill) {
		case prepare.Refuse:
			name := strconv.Itoa(item + 1)
			if items.IDs != nil {
				name += fmt.Sprintf(" (%.60q)", items.IDs[item])
			}
			return 0, fault.Invalidf("%s has no usable row for item %s: --missing fill places it by the other tables, and --missing drop leaves it out", tables[lacking].Name, name)
		case prepare.Drop:
			for _, table := range tables {
				table.Rows[item] = -1
			}
		}
	}
	return incomplete, nil
}
