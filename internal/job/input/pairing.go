package input

import (
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/plan"
)

// ItemList is the rows of a table, with their ids if it has any.
type ItemList struct {
	What string // the table, as an error calls it
	Rows int
	IDs  []string
}

// ListItems reads the ids of source's rows. Messages call the table what.
func ListItems(ctx context.Context, what string, source *dataset.Source) (ItemList, error) {
	ids, err := plan.SourceIDs(ctx, source)
	return ItemList{what, source.Rows(), ids}, err
}

// rowsByID refuses an id that repeats.
func (l ItemList) rowsByID() (map[string]int32, error) {
	rows := make(map[string]int32, l.Rows)
	for row, id := range l.IDs {
		if first, seen := rows[id]; seen {
			return nil, fault.Invalidf("items %d and %d of %s both have the id %q, so they cannot be paired by id", first+1, row+1, l.What, id)
		}
		rows[id] = int32(row)
	}
	return rows, nil
}

// Carry puts labels, which belong to the items of l, in the order of another
// table's rows, with −1 where l has no such item. It pairs by id if both have ids,
// and else in order. The warning, if any, says what the user may not expect.
func (l ItemList) Carry(labels []int32, to ItemList) (carried []int32, warning string, err error) {
	if l.IDs == nil || to.IDs == nil || slices.Equal(l.IDs, to.IDs) {
		if l.Rows != to.Rows {
			return nil, "", fault.Invalidf("there are %d items in %s and %d in %s, and no ids in both to pair them by", l.Rows, l.What, to.Rows, to.What)
		}
		return labels, "", nil
	}
	rows, err := l.rowsByID()
	if err != nil {
		return nil, "", err
	}
	if _, err := to.rowsByID(); err != nil {
		return nil, "", err
	}
	carried, shared := slices.Repeat([]int32{-1}, to.Rows), 0
	for i, id := range to.IDs {
		if row, found := rows[id]; found {
			carried[i] = labels[row]
			shared++
		}
	}
	switch {
	case shared == l.Rows && shared == to.Rows:
		return carried, "", nil
	case dataset.MereRowNumbers(l.IDs, to.IDs) || dataset.MereRowNumbers(to.IDs, l.IDs):
		return labels, fmt.Sprintf("%s and %s have different ids, so their rows were paired in order", l.What, to.What), nil
	case shared == 0:
		return nil, "", fault.Invalidf("%s and %s share no id: one starts with %q and the other with %q", l.What, to.What, l.IDs[0], to.IDs[0])
	case shared == l.Rows:
		return carried, fmt.Sprintf("only %d of the %d items in %s are in %s", shared, to.Rows, to.What, l.What), nil
	default:
		return carried, fmt.Sprintf("only %d of the %d items in %s and the %d in %s share an id", shared, l.Rows, l.What, to.Rows, to.What), nil
	}
}

// LabelColumn reads one clustering from a dataset, which errors call what.
func LabelColumn(ctx context.Context, t *plan.Task, role, what, option, reference string) (ItemList, []int32, error) {
	source, err := t.Source(ctx, role)
	if err != nil {
		return ItemList{}, nil, err
	}
	column, err := prepare.LabelColumn(source.Schema, option, reference)
	if err != nil {
		return ItemList{}, nil, err
	}
	labels, err := prepare.LoadLabels[int32](ctx, source, []int{column})
	if err != nil {
		return ItemList{}, nil, err
	}
	if labels.Counts[0] == 0 {
		return ItemList{}, nil, fault.Invalidf("column %s of %s has only gaps", labels.Names[0], what)
	}
	return ItemList{what, source.Rows(), labels.IDs}, labels.Codes.Data, nil
}
