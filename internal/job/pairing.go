package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// itemList is the rows of a table, with their ids if it has any.
type itemList struct {
	what string // the table, as an error calls it
	rows int
	ids  []string
}

func listItems(ctx context.Context, what string, source *dataset.Source) (itemList, error) {
	ids, err := sourceIDs(ctx, source)
	return itemList{what, source.Rows(), ids}, err
}

// rowsByID refuses an id that repeats.
func (l itemList) rowsByID() (map[string]int32, error) {
	rows := make(map[string]int32, l.rows)
	for row, id := range l.ids {
		if first, seen := rows[id]; seen {
			return nil, fault.Invalidf("items %d and %d of %s both have the id %q, so they cannot be paired by id", first+1, row+1, l.what, id)
		}
		rows[id] = int32(row)
	}
	return rows, nil
}

// carry puts labels, which belong to the items of l, in the order of another
// table's rows, with −1 where l has no such item. It pairs by id if both have ids,
// and else in order. The warning, if any, says what the user may not expect.
func (l itemList) carry(labels []int32, to itemList) (carried []int32, warning string, err error) {
	if l.ids == nil || to.ids == nil || slices.Equal(l.ids, to.ids) {
		if l.rows != to.rows {
			return nil, "", fault.Invalidf("there are %d items in %s and %d in %s, and no ids in both to pair them by", l.rows, l.what, to.rows, to.what)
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
	carried, shared := slices.Repeat([]int32{-1}, to.rows), 0
	for i, id := range to.ids {
		if row, found := rows[id]; found {
			carried[i] = labels[row]
			shared++
		}
	}
	switch {
	case shared == l.rows && shared == to.rows:
		return carried, "", nil
	case dataset.MereRowNumbers(l.ids, to.ids) || dataset.MereRowNumbers(to.ids, l.ids):
		return labels, fmt.Sprintf("%s and %s have different ids, so their rows were paired in order", l.what, to.what), nil
	case shared == 0:
		return nil, "", fault.Invalidf("%s and %s share no id: one starts with %q and the other with %q", l.what, to.what, l.ids[0], to.ids[0])
	default:
		return carried, fmt.Sprintf("only %d of the %d items in %s and the %d in %s share an id", shared, l.rows, l.what, to.rows, to.what), nil
	}
}
