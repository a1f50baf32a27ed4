package plan

import (
	"context"

	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// WriteRecords appends the rows of some columns to an output, in as many chunks as they need.
func (t *Task) WriteRecords(ctx context.Context, name string, columns []*concordv1.RecordColumn) error {
	const bytesPerCell = 8 // at most, apart from its text
	var texts [][]string
	for _, column := range columns {
		texts = append(texts, column.GetTexts())
	}
	for lo, hi := range chunkSpans(wire.RecordRows(columns[0]), bytesPerCell*len(columns), texts...) {
		records := &concordv1.Records{}
		for _, c := range columns {
			records.Columns = append(records.Columns, &concordv1.RecordColumn{
				Name: c.GetName(), Texts: Span(c.GetTexts(), lo, hi), Integers: Span(c.GetIntegers(), lo, hi), Numbers: Span(c.GetNumbers(), lo, hi),
			})
		}
		if err := t.Write(ctx, name, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Records{Records: records}}); err != nil {
			return err
		}
	}
	return nil
}
