package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/job/tables"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func (j *jobCommand) withFlag() {
	j.Flags().StringArrayVar(&j.with, "with", nil, "one more table `FILE` about the same items, joined by id (may be repeated)")
}

// openWith adds the tables of --with to a request, each under its file's name, or its path if that is taken.
func (j *jobCommand) openWith(ctx context.Context, request *client.Request, bar *progressBar) error {
	var ids []string
	if request.Data != nil && len(j.with) > 0 {
		request.Data, ids = peekIDs(request.Data)
	}
	for i, path := range j.with {
		if slices.Contains(j.with[:i], path) {
			return fault.Invalidf("--with %s is given twice", path)
		}
		name := filepath.Base(path)
		if name == plan.Main || request.Others[tables.RolePrefix+name] != nil {
			name = fmt.Sprintf("%s (%d)", path, i+1)
		}
		other, err := input{paths: []string{path}, reading: j.readingOf(path, ids)}.open(ctx, bar)
		if err != nil {
			return err
		}
		request.Others[tables.RolePrefix+name] = other
	}
	return nil
}

// peekIDs returns a table that is still unread, and the ids of its first rows.
func peekIDs(whole client.Table) (client.Table, []string) {
	first, err := whole.Next()
	if err != nil {
		return watchedTable{whole, func() (*client.Chunk, error) { return nil, err }}, nil
	}
	return watchedTable{whole, func() (chunk *client.Chunk, err error) {
		if chunk, first = first, nil; chunk != nil {
			return chunk, nil
		}
		return whole.Next()
	}}, first.IDs
}

// readingOf says how to read a further table. Its layout is detected. It lies the way in which it has some of the
// first table's ids, and where that does not tell, the way that --transpose says.
func (j *jobCommand) readingOf(path string, ids []string) *readingFlags {
	r := &readingFlags{Options: table.Options{Missing: j.reading.Missing, UsualID: j.reading.ID, Transpose: j.reading.Transpose}}
	if !isRegularOrFolder(path) {
		return r
	}
	untransposed := r.Options
	untransposed.Transpose = false
	file, err := table.Open([]string{path}, untransposed)
	if err != nil {
		return r
	}
	defer file.Close()
	known := make(map[string]bool, len(ids))
	for _, id := range ids {
		known[id] = true
	}
	if chunk, err := file.Next(); err == nil && slices.ContainsFunc(chunk.IDs, func(id string) bool { return known[id] }) {
		r.Transpose = false
	} else if slices.ContainsFunc(file.Schema().Columns, func(c dataset.Column) bool { return known[c.Name] }) {
		r.Transpose = true
	}
	return r
}

// isRegularOrFolder reports whether a path can be read twice, as a pipe cannot.
func isRegularOrFolder(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && (err != nil || info.IsDir() || info.Mode().IsRegular())
}

// splitLines says which tables support each split, and how many standard deviations apart its sides lie in them.
func splitLines(summary *concordv1.TablesSummary) (lines []string) {
	const maxLines = 9
	numbers := func(clusters []int32) string {
		texts := make([]string, len(clusters))
		for i, cluster := range clusters {
			texts[i] = strconv.Itoa(int(cluster))
		}
		return strings.Join(texts, " ")
	}
	for _, split := range summary.GetSplits()[:min(len(summary.GetSplits()), maxLines)] {
		var figures []string
		for i, table := range summary.GetTables() {
			figures = append(figures, fmt.Sprintf("%.1f in %s", split.GetSeparations()[i], table.GetName()))
		}
		lines = append(lines, fmt.Sprintf("clusters %s against %s: supported by %s (standard deviations apart: %s)",
			numbers(split.GetLeft()), numbers(split.GetRight()), cmp.Or(strings.Join(split.GetSupportedBy(), " and "), "no table alone"), strings.Join(figures, ", ")))
	}
	return lines
}
