package report

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	// significance is the level at which jobs test against structureless data.
	significance = 0.01
	// sureBins is how many twentieths of the confidence, from the top, count as sure.
	sureBins = 4
)

// verdict is the result in plain words.
type verdict struct {
	Headline  string
	Sentences []string
	Warnings  []string
	Reasons   []string // for what was chosen
}

func verdictOf(job Job) verdict {
	v, summary := job.View, job.Summary
	labelled := v.GetItems() - v.GetUnlabelled()
	out := verdict{Headline: fmt.Sprintf("%s clusters among %s items", count(v.GetK()), count(labelled))}
	sayf := func(format string, args ...any) { out.Sentences = append(out.Sentences, fmt.Sprintf(format, args...)) }
	p, tested := number(summary, "p_value")
	switch {
	case v.GetK() == 1 && tested && p > significance:
		out.Headline = fmt.Sprintf("No clusters among %s items", count(labelled))
		sayf("Data of the same shape without any clusters splits as cleanly (p = %.2g), so the items are left as one group.", p)
	case v.GetK() == 1:
		if out.Headline = "One group of " + count(labelled) + " item"; labelled > 1 {
			out.Headline += "s"
		}
	case !tested:
		sayf("They were not tested against data without clusters, in which the runs can agree just as well.")
	case p > significance:
		out.Headline += ", but they may be noise"
		sayf("Data of the same shape without any clusters can split as cleanly (p = %.2g).", p)
	case structureOf(summary) == "overlapping":
		sayf("They overlap, but are clearer than data of the same shape without clusters would give (p = %.2g).", p)
	default:
		sayf("They are clearer than data of the same shape without clusters would give (p = %.2g).", p)
	}
	if counts := v.GetConfidenceCounts(); len(counts) > 0 && v.GetK() > 1 {
		sure := int32(0)
		for _, n := range counts[len(counts)-sureBins:] {
			sure += n
		}
		sayf("The confidence is at least 0.8 for %s of the items.", percent(float64(sure)/float64(labelled)))
	}
	if agreement, known := number(summary, "agreement"); known && agreement > 0 && v.GetK() > 1 {
		sayf("Two halves of the runs agree at ARI %.2f, where 1 is fully.", agreement)
	}
	if anmi, known := number(summary, "anmi"); known {
		sayf("They agree with the clusterings that were combined at a mean NMI of %.2f, where 1 is fully.", anmi)
	} else if best := v.GetAnnotations(); len(best) > 0 && best[0].GetAri() >= 0.3 {
		sayf("Of the other columns, “%s” matches them best (ARI %.2f).", best[0].GetName(), best[0].GetAri())
	}
	if n := v.GetUnlabelled(); n > 0 {
		sayf("Rows left without a cluster, for lack of values: %s.", count(n))
	}
	if reasoned, ok := summary.(interface{ GetReasons() []string }); ok {
		out.Reasons = reasoned.GetReasons()
	}
	if doubted, ok := summary.(interface{ GetWarnings() []string }); ok {
		out.Warnings = slices.Clone(doubted.GetWarnings())
	}
	for _, warning := range preparationOf(summary).GetWarnings() {
		if !slices.Contains(out.Warnings, warning) {
			out.Warnings = append(out.Warnings, warning)
		}
	}
	return out
}

// number returns a field of a summary, and whether its kind has it and it is set.
func number(summary proto.Message, name protoreflect.Name) (float64, bool) {
	message := summary.ProtoReflect()
	field := message.Descriptor().Fields().ByName(name)
	if field == nil || field.HasPresence() && !message.Has(field) {
		return 0, false
	}
	return message.Get(field).Float(), true
}

func preparationOf(summary proto.Message) *concordv1.PreparationSummary {
	if prepared, ok := summary.(interface {
		GetPreparation() *concordv1.PreparationSummary
	}); ok {
		return prepared.GetPreparation()
	}
	return nil
}

func structureOf(summary any) string {
	if tested, ok := summary.(interface{ GetStructure() string }); ok {
		return tested.GetStructure()
	}
	return ""
}
