package scan

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// ErrNoRows is returned for a table that ends before its first row.
var ErrNoRows = fault.Invalidf("the file is empty: it has no rows of data")

// ReplaceEOF replaces io.EOF by what it means to the caller.
func ReplaceEOF(err, replacement error) error {
	if errors.Is(err, io.EOF) {
		return replacement
	}
	return err
}

// ColumnName names column j, which counts from 0, as a person would.
func ColumnName(j int, name string) string {
	if name == "" {
		return fmt.Sprintf("column %d", j+1)
	}
	return fmt.Sprintf("column %d (%s)", j+1, Quoted(name))
}

// Quoted shows the start of a user's text in a message.
func Quoted(text string) string { return fmt.Sprintf("%.60q", text) }

func InfiniteError(row, column int, name string) error {
	return fault.Invalidf("row %d, %s: the value is infinite", row, ColumnName(column, name))
}

// Listed joins the first few of some names.
func Listed(names []string) string {
	const maxShown = 5
	if len(names) > maxShown {
		return strings.Join(names[:maxShown], ", ") + " and " + strconv.Itoa(len(names)-maxShown) + " more"
	}
	return strings.Join(names, ", ")
}
