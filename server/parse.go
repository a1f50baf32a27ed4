package server

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/table"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// maxParsedBytes keeps a response within gRPC's 4 MiB: a number takes eight bytes there, and at least two here.
const maxParsedBytes = 1000 << 10

func (datasetService) ParseColumns(_ context.Context, request *concordv1.ParseColumnsRequest) (*concordv1.ParseColumnsResponse, error) {
	if size := proto.Size(request); size > maxParsedBytes {
		return nil, fault.TooLargef("the cells take %d bytes, and the limit for one call is %d", size, maxParsedBytes)
	}
	var unknown []table.Cells
	for _, c := range request.GetColumns() {
		if c.GetForm() == nil {
			unknown = append(unknown, table.Cells{Name: c.GetName(), Number: int(c.GetNumber()), Used: c.GetUsed(), Texts: c.GetCells()})
		}
	}
	found := table.FindForms(unknown)
	response := &concordv1.ParseColumnsResponse{Missing: table.MissingTexts()}
	for _, c := range request.GetColumns() {
		form := &table.NumberForm{DecimalComma: c.GetForm().GetDecimalComma(), VectorLength: int(c.GetForm().GetVectorLength())}
		if c.GetForm() == nil {
			form, found = found[0], found[1:]
		}
		response.Columns = append(response.Columns, parseColumn(form, c.GetCells()))
	}
	return response, nil
}

func parseColumn(form *table.NumberForm, cells []string) *concordv1.ParsedColumn {
	if form == nil {
		return &concordv1.ParsedColumn{}
	}
	gaps, numbers, stray := form.Parse(cells)
	parsed := &concordv1.ParsedColumn{
		Form: &concordv1.NumberForm{DecimalComma: form.DecimalComma, VectorLength: int32(form.VectorLength)}, Gaps: gaps, Float64S: packed.Bytes(numbers),
	}
	if stray >= 0 {
		parsed.Stray = new(int32(stray))
	}
	return parsed
}
