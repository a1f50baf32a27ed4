package table

import "github.com/concord/concord/internal/data/table/delimited"

// Columns of text that come from no file, such as a DataFrame's, are read as those of delimited text are.
type (
	Cells      = delimited.Cells
	NumberForm = delimited.NumberForm
)

var FindForms, MissingTexts = delimited.FindForms, delimited.MissingTexts
