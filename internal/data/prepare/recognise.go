package prepare

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// recognise settles what the options leave to the values: which of them are missing, which
// columns are features, and how rows are normalised. It draws the sample again if that changes it.
func (f *fitter) recognise(ctx context.Context) error {
	f.summary = summarize(f.binding, f.sample)
	if f.options.Doubt && f.normalization == Auto && f.options.Missing != Refuse {
		if err := f.findCodes(ctx); err != nil {
			return err
		}
	}
	choosesColumns := f.options.Doubt && len(f.options.Columns) == 0
	if choosesColumns {
		if err := f.setAside(ctx, f.emptyColumns(), "empty"); err != nil {
			return err
		}
		if err := f.setAside(ctx, f.summary.besideVector(f.recipe.Numbers), "beside a vector"); err != nil {
			return err
		}
	}
	if err := f.settleNormalization(ctx); err != nil {
		return err
	}
	if choosesColumns && f.normalization == None {
		return f.setAsideUninformative(ctx)
	}
	return nil
}

// emptyColumns returns the Numbers that have no value in the sample. Its rows are usable, so some feature is left.
func (f *fitter) emptyColumns() (empty []Column) {
	if f.report.Missing < f.report.Usable {
		return nil
	}
	for j, column := range f.recipe.Numbers {
		isSet := func(r rowRef) bool {
			return !math.IsNaN(r.chunk.Number(f.binding.width, r.row, int(f.binding.numbers[j])))
		}
		if !slices.ContainsFunc(f.sample.rows, isSet) {
			empty = append(empty, column)
		}
	}
	return empty
}

func (f *fitter) settleNormalization(ctx context.Context) error {
	if f.normalization != Auto {
		return nil
	}
	if len(f.recipe.Categories) > 0 || f.isWideTable() {
		f.normalization = None
		return nil
	}
	f.normalization = f.summary.normalization()
	if f.normalization != dataset.Counts && f.normalization != Terms {
		return nil
	}
	err := f.requireCounts(ctx)
	if errors.Is(err, fault.ErrInvalid) { // a negative value, in a row that the summary did not read
		f.normalization = Log
		f.startNormalization()
		return f.drawSample(ctx)
	}
	return err
}

// isWideTable reports whether the columns, however many, are a table of different things.
func (f *fitter) isWideTable() bool {
	whole := shareOf(f.summary.columns, func(c columnSummary) bool { return c.fractions == 0 })
	return mixesWholeNumbers(whole) && f.summary.zeros < termZeros && shareOf(f.recipe.Numbers, isPhrase) > 0.5
}

// requireCounts counts the rows again, now that one that counts nothing is not usable.
func (f *fitter) requireCounts(ctx context.Context) error {
	usable := f.report.Usable
	f.startNormalization()
	if err := f.count(ctx); err != nil {
		return err
	}
	if f.report.Usable < usable {
		return f.drawSample(ctx)
	}
	f.releaseIndex()
	return nil
}

// setAside makes annotations of some of the features.
func (f *fitter) setAside(ctx context.Context, columns []Column, reason string) error {
	if len(columns) == 0 {
		return nil
	}
	aside := map[int]bool{}
	for _, column := range columns {
		aside[column.Index] = true
		if f.uses != nil {
			f.uses[column.Index] = Use{Annotation, reason}
		}
	}
	isAside := func(c Column) bool { return aside[c.Index] }
	f.recipe.Numbers = slices.DeleteFunc(f.recipe.Numbers, isAside)
	f.recipe.Categories = slices.DeleteFunc(f.recipe.Categories, isAside)
	f.recipe.Aside = append(f.recipe.Aside, columns...)
	f.report.Features -= len(columns)
	f.report.stepf("not used as features: %s (%s); --columns chooses others", listColumns(columns), reason)
	return f.resample(ctx)
}

// resample counts, draws and surveys the rows anew, as the recipe now reads them.
func (f *fitter) resample(ctx context.Context) error {
	f.startNormalization()
	if err := f.bind(); err != nil {
		return err
	}
	f.keyIndex, f.spilled = nil, nil
	if err := f.drawSample(ctx); err != nil {
		return err
	}
	f.summary = summarize(f.binding, f.sample)
	return nil
}
