package wire

import (
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/batch"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// DecodePreparation returns the options that a message, which may be nil, gives.
func DecodePreparation(m *concordv1.Preparation) prepare.Options {
	return prepare.Options{
		Input: m.GetInput(), Columns: m.GetColumns(), Drop: m.GetDrop(), Categorical: m.GetCategorical(), Weights: m.GetWeights(), Batch: m.GetBatch(),
		Missing: m.GetMissing(), Scale: m.GetScale(), PCA: m.GetPca(), Normalize: m.GetNormalize(), TopVariable: int(m.GetTopVariable()),
	}
}

// EncodeReport returns the summary of a preparation.
func EncodeReport(r prepare.Report) *concordv1.PreparationSummary {
	return &concordv1.PreparationSummary{Steps: r.Steps, Warnings: r.Warnings, Missing: int32(r.Missing), Unusable: int32(r.Items - r.Usable)}
}

// EncodeRecipe returns the message for a recipe. The two share memory.
func EncodeRecipe(r *prepare.Recipe) *nodev1.Recipe {
	return &nodev1.Recipe{
		TableColumns: int32(r.TableColumns), IdName: r.IDName, Numbers: encodeColumns(r.Numbers), Categories: encodeColumns(r.Categories),
		Missing: r.Missing, Depth: r.Depth, Kept: r.Kept, Fills: r.Fills, Centers: r.Centers, Factors: r.Factors,
		Aside: encodeColumns(r.Aside), LogUnit: r.LogUnit, TermWeights: r.TermWeights, Bound: r.Bound, Sphere: r.Sphere, Residuals: r.Residuals, Cofactors: r.Cofactors,
		Longitude: int32(r.Longitude), Seam: r.Seam, Donors: r.Donors, DonorFactors: r.DonorFactors, Shares: r.Shares,
		Metric: r.Metric, Origin: r.Origin, Unit: r.Unit, Basis: packed.Bytes(r.Basis.Data), Batches: encodeBatches(r.Batches),
	}
}

// DecodeRecipe is the inverse of EncodeRecipe. It refuses a message whose parts do not fit together.
func DecodeRecipe(m *nodev1.Recipe) (*prepare.Recipe, error) {
	r := &prepare.Recipe{
		TableColumns: int(m.GetTableColumns()), IDName: m.GetIdName(), Numbers: decodeColumns(m.GetNumbers()), Categories: decodeColumns(m.GetCategories()),
		Missing: m.GetMissing(), Depth: m.GetDepth(), Kept: m.GetKept(), Fills: m.GetFills(), Centers: m.GetCenters(), Factors: m.GetFactors(),
		Aside: decodeColumns(m.GetAside()), LogUnit: m.GetLogUnit(), TermWeights: m.GetTermWeights(),
		Bound: m.GetBound(), Sphere: m.GetSphere(), Residuals: m.GetResiduals(), Cofactors: m.GetCofactors(),
		Longitude: int(m.GetLongitude()), Seam: m.GetSeam(), Donors: m.GetDonors(), DonorFactors: m.GetDonorFactors(), Shares: m.GetShares(),
		Metric: m.GetMetric(), Origin: m.GetOrigin(), Unit: m.GetUnit(),
	}
	if cells := packed.Values[float32](m.GetBasis()); len(cells) > 0 && len(r.Origin) > 0 {
		r.Basis = matrix.Dense[float32]{Rows: len(cells) / len(r.Origin), Cols: len(r.Origin), Data: cells}
	}
	r.Batches = decodeBatches(m.GetBatches(), r.Width())
	return r, r.Check()
}

func encodeBatches(b *prepare.Batches) *nodev1.RecipeBatches {
	if b == nil {
		return nil
	}
	return &nodev1.RecipeBatches{
		Column: encodeColumns([]prepare.Column{b.Column})[0], Starts: b.Starts,
		Anchors: packed.Bytes(b.Anchors.Data), Shifts: packed.Bytes(b.Shifts.Data), Variance: b.Variance,
	}
}

func decodeBatches(m *nodev1.RecipeBatches, width int) *prepare.Batches {
	if m == nil {
		return nil
	}
	rows := func(data []byte) matrix.Dense[float32] {
		cells := packed.Values[float32](data)
		return matrix.Dense[float32]{Rows: len(cells) / max(1, width), Cols: width, Data: cells}
	}
	return &prepare.Batches{
		Column:     decodeColumns([]*nodev1.RecipeColumn{m.GetColumn()})[0],
		Correction: batch.Correction{Starts: m.GetStarts(), Anchors: rows(m.GetAnchors()), Shifts: rows(m.GetShifts()), Variance: m.GetVariance()},
	}
}

func encodeColumns(columns []prepare.Column) []*nodev1.RecipeColumn {
	messages := make([]*nodev1.RecipeColumn, len(columns))
	for i, c := range columns {
		messages[i] = &nodev1.RecipeColumn{Name: c.Name, Index: int32(c.Index), Number: int32(c.Number), Levels: c.Levels, Codes: c.Codes}
	}
	return messages
}

func decodeColumns(messages []*nodev1.RecipeColumn) []prepare.Column {
	var columns []prepare.Column
	for _, m := range messages {
		columns = append(columns, prepare.Column{Name: m.GetName(), Index: int(m.GetIndex()), Number: int(m.GetNumber()), Levels: m.GetLevels(), Codes: m.GetCodes()})
	}
	return columns
}
